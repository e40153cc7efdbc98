"""Queue waves: many lobbies made at once from one long queue.

Start at `receiving`. The method is in `matchmaking.core.queue_wave`.
"""
