"""The HTTP API for game servers. No answer holds a rating, an RD, a gap or a win chance."""
