"""Accounts: their ids, names, levels and tiers, and the list of players.

Start at `identities`, which leads from an id that was sent to a person, and then `accounts`.
"""
