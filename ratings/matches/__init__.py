"""Stores matches and their lines.

Start at `storing`. What a match should hold is decided above, in `matchmaking.sources`.
"""
