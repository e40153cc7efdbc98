"""Events as a file or a form reports them, before they are stored."""

import re
import unicodedata
from collections import Counter
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from ratings.core.event_points import Tally

MAX_GAMES = 1000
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
