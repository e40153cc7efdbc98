"""Erases who a player is, and keeps what they did, so that nobody's rating moves."""
