"""The front page, and the search box.

Start at `views`.
"""
