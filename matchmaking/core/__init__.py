"""Balancing as pure functions. Nothing here knows Django or a database."""
