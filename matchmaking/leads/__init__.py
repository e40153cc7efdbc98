"""Leads: patterns of smurfing, win trading, deliberate losing and leaving, found every night.

Start at `handling`. The search is in `matchmaking.core.leads`.
"""
