"""Health: whether the rating predicts results, and whether the sides are fair.

Start at `analysis`, a job that stores sums for each day. The pages add those up.
"""
