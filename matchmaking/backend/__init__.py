"""For a game that has a matchmaker of its own.

`feed` keeps its copy of our ratings right, and `comparison` says whether its own ratings agree with ours.
"""
