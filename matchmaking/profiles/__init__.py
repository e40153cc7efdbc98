"""A player's page, which draws on most other features, and the API's calls about players.

Start at `views`.
"""
