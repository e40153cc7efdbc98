"""Game servers' keys, and what every API call shares.

`api_root` gathers the `router` of each feature that has an `api` module, and `guards` stands before them.
"""
