"""Forming lobbies and choosing their sides."""
