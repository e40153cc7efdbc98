"""A simulated community, for the demo and for sample files.

Start at `community`. The simulation is in `matchmaking.core.simulation`.
"""
