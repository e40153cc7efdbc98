"""Complaints and leads, and what moderators do about them."""
