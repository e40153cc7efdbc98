"""Keeps what each import, server and member of staff said of a match, and works the match out from that.

The rule is in `matchmaking.core.sources`. Start at `working_out`.
"""
