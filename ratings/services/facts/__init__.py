"""The stored matches, from which every rating is derived."""
