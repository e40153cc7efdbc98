"""The published model: Glicko-2, with the game's own rules on top."""
