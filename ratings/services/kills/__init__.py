"""Kill skill: the feeds of exiles, and the duel rating that is derived from them."""
