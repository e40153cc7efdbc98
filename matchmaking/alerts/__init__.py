"""Tells staff when something needs them, on the overview and through a webhook.

`warnings` finds the trouble, `news` words it, and `webhook` sends it.
"""
