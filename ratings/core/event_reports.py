"""Events as a file or a form reports them, before they are stored."""

import re
import unicodedata
from collections import Counter
from datetime import date
from functools import lru_cache
from statistics import median_low
from typing import NamedTuple

from ratings.core.event_points import Tally

MAX_GAMES = 1000
PLAY_OFF_GAMES = 4
MAX_EVENT_PLAYERS = 1_000_000

_SPACING = re.compile(r"[\s_'’‐–-]+")


class Entry(NamedTuple):
    """One player's result, and the row that reported it."""

    row: int
    player_id: str
    player_name: str | None
    faction: str
    tally: Tally


class EventReport(NamedTuple):
    name: str
    date: date
    # Stated where the entries may be only part of the field.
    players: int | None
    entries: list[Entry]


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """Ignores case, spacing, dashes and a final full stop. Other signs can be all that a name has."""
    return _SPACING.sub("", unicodedata.normalize("NFKC", name).casefold()).rstrip(".") or name


def usual_spelling(spellings: Counter[str]) -> str:
    """The commonest, whatever order they came in."""
    return " ".join(min(spellings, key=lambda spelling: (-spellings[spelling], spelling)).split())


def impossible_records(event: EventReport) -> list[str]:
    """Warnings, and no errors, because byes, forfeits and play-offs bend every rule a little."""
    games = {entry.player_id: sum(entry.tally) for entry in event.entries}
    usual, found = median_low(games.values()), []
    if idle := [player_id for player_id, played in games.items() if not played]:
        found.append(f"{idle[0]} played no game")
    if busy := [player_id for player_id, played in games.items() if played > 2 * usual + PLAY_OFF_GAMES]:
        found.append(f"{busy[0]} played {games[busy[0]]} games, where most played {usual}")
    if event.players in (None, len(event.entries)):
        wins, _, losses = map(sum, zip(*(entry.tally for entry in event.entries), strict=True))
        # Each round can have a bye.
        if abs(wins - losses) > usual:
            found.append(f"the whole field has {wins:,} wins but {losses:,} losses")
    return [f"Check {event.name}: {'; '.join(found)}."] if found else []
