"""The rules lab: other rule sets, how they would have done, and the advice that follows.

Start at `comparing`, and then `fitting` and `advice`.
"""
