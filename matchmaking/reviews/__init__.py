"""The list of matches, and a match's page, which explains its ratings and its split.

Start at `match`, and then `balancing`.
"""
