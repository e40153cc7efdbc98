"""Erases who a player is, and keeps what they did, so that nobody's rating moves.

Start with `columns`, which says where a name can be. `mentions` makes the preview, and `erasing` carries it
out. `arrivals` and `restoring` keep the name from coming back.
"""
