"""Tier pickups: sign-ups, a draft by tier, and the board on which tiers are set.

Start at `queues`. The draft is in `matchmaking.core.tier_draft`.
"""
