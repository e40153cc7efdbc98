"""Bringing in a history of matches from a file."""
