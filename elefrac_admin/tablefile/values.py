"""Reading one cell that is not empty. Text cells arrive stripped; xlsx cells keep their own type."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import TypeVar

from more_itertools import map_reduce

from elefrac_admin.db.fields import MAX_TEXT_LENGTH
from elefrac_admin.tablefile.writing import unescaped

Meaning = TypeVar("Meaning")

SPREADSHEET_DIGITS = 15
_ROUNDED_BY_SPREADSHEET = re.compile(r"\d([.,]\d+)?E\+\d\d", re.IGNORECASE)
_YES = ["true", "t", "yes", "y", "1", "1_0", "x", "wahr", "vrai", "verdadero"]
_NO = ["false", "f", "no", "n", "0", "0_0", "falsch", "faux", "falso"]
YES_OR_NO = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)


class Unreadable(ValueError):
    """Says what was expected instead."""


def folded(cell: object) -> str:
    """`Team Deathmatch`, `team-deathmatch` and `TeamDeathmatch` all fold to the same word."""
    words = re.findall(r"[^\W_]+", str(cell).casefold())
    return ("_" if all(word.isdigit() for word in words) else "").join(words)


def lookalikes(ids: Iterable[str]) -> list[list[str]]:
    """Groups that differ only in letter case, Unicode form or a final full stop: probably slips."""
    groups = map_reduce(sorted(ids), lambda text: unicodedata.normalize("NFKC", text).casefold().rstrip("."))
    return [group for group in groups.values() if len(group) > 1]


def read_text(cell: object) -> str:
    return plain_text(unescaped(str(cell)))


def plain_text(text: str) -> str:
    if len(text) > MAX_TEXT_LENGTH:
        raise Unreadable(f"expected at most {MAX_TEXT_LENGTH} characters")
    if not text.isprintable() and any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
        raise Unreadable("expected text on one line, with no control characters")
    return text


def read_id(cell: object) -> str:
    too_long = isinstance(cell, int | float) and abs(cell) >= 10**SPREADSHEET_DIGITS
    if too_long or _ROUNDED_BY_SPREADSHEET.fullmatch(str(cell)):
        raise Unreadable("a spreadsheet has rounded this id; format the column as text and enter it again")
    if not isinstance(cell, str | int):
        raise Unreadable("a spreadsheet has turned this id into a number or date; format the column as text")
    return read_text(cell)


def read_choice(cell: object, meanings: Mapping[str, Meaning], expected: str) -> Meaning:
    """`meanings` is keyed by folded spelling."""
    spelling = folded(cell)
    if spelling not in meanings or str(cell).startswith("-"):
        raise Unreadable(f"expected {expected}")
    return meanings[spelling]
