"""Accounts, with their names, levels, tiers and records."""
