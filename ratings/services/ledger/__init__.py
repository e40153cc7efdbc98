"""The ratings that are derived from the facts: making, storing, reading and checking them."""
