"""Released names. The code is in `ratings.ledger.reading`."""

from ratings.ledger.reading import (
    FEW_PLAYERS,
    MATCHES_PER_READ,
    changes_by_player,
    ledger_ends,
    played_by,
    read_lines,
    standings_going_into,
)

__all__ = [
    "FEW_PLAYERS",
    "MATCHES_PER_READ",
    "changes_by_player",
    "ledger_ends",
    "played_by",
    "read_lines",
    "standings_going_into",
]
