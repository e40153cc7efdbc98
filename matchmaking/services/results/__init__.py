"""A scoreboard on its way from a game server to a match, and the inbox where it may wait."""
