"""Takes results from servers and staff, and files each under its match or holds it.

A result goes from `api` through `reading` and `intake` to `filing`. `states` has its life.
"""
