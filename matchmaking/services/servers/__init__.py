"""Game servers: their keys, whether their results arrive, and alerts when they do not."""
