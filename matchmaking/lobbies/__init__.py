"""Lobbies: splitting players into sides, and what happens to them before the result.

Start at `forming`, and then `changing`. The balancer itself is `matchmaking.core.splits`.
"""
