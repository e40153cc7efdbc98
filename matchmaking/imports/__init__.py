"""Moves a community's history in, from a table, a sheet or a bot's dump.

`opening` chooses how a file is read, `plan` says what it would do, and `importing` does it.
"""
