"""Event points: tournaments, their seasons and their tables."""
