"""Cases: complaints about a match or a player, and the answers to them.

`handling` has the life of a case, and `answers` what its page leads with.
"""
