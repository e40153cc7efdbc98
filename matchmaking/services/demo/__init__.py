"""A simulated community, with something to see on every page. `community` puts it together."""
