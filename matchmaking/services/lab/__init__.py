"""Tries rule sets on history. Live ratings are not touched."""
