"""Lobbies: splitting players into sides, and what happens to them before the result.

Start at `game`, which says how any game stands. `forming` makes one, and `changing` has its moves.
The balancer itself is `matchmaking.core.splits`.
"""
