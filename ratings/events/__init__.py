"""Tournament points: events, seasons and their tables. They change no rating.

Events come in through `importing` and `editing`, and `scores` makes the tables. The formulas are in
`ratings.core.event_points`.
"""
