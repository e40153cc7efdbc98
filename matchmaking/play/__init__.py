"""The pages for running a night by hand, from a phone.

Start at `by_hand`, which takes the same paths as a game server does. `slips` has what it asks about first.
"""
