"""Ratings: everything that is derived from the stored matches, and keeping it in step with them.

`updating` is the way in. It replays a `tail` in place, or leaves a `recalculation` to a job. `facts` is the
one reader of matches, and `writing` the one writer of ratings. The Drift page is here too.
"""
