"""Erases who a player is, and keeps what they did, so that nobody's rating moves.

`columns` lists where a name can be. `mentions` is the preview, and `erasing` carries it out.
"""
