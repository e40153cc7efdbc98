"""Queues: people sign up, a ready check runs, and a full pickup becomes a game. Tiers are set here too.

Start at `signing_up`, then read `advancing` and `rolling`. `standing` says who is in a pickup.
A sign-up may open an account and a roll makes a lobby, so every change takes `ratings_lock`, as those do.
"""
