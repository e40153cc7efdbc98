"""The inbox, where admins settle held results, missing results and matches that look wrong.

Start at `actions`. `recovery` applies the rules of filing to all history, and `verifying` checks it.
"""
