"""Reversible changes to history, each with a preview."""
