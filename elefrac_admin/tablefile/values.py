"""Reading one cell that is not empty. Text cells arrive stripped; xlsx cells keep their own type."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import TypeVar

from more_itertools import map_reduce

from elefrac_admin.db.fields import MAX_TEXT_LENGTH
from elefrac_admin.tablefile.writing import unescaped

Meaning = TypeVar("Meaning")

SPREADSHEET_DIGITS, UNLIKELY_ZEROS = 15, 4
SPREADSHEET_ERRORS = {"#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!"}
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
    """Groups of ids that are probably slips for one."""
    return [group for group in map_reduce(sorted(ids), _appearance).values() if len(group) > 1]


def look_rounded(ids: Iterable[str]) -> bool:
    """Whether there are long numbers, and all end in more zeros than chance would give them."""
    tails = "".join(text[SPREADSHEET_DIGITS:] for text in ids if text.isdecimal())
    return len(tails) >= UNLIKELY_ZEROS and not tails.strip("0")


def _appearance(text: str) -> str:
    """Without letter case, Unicode form, invisible marks, leading zeros or a final full stop."""
    if not text.isascii():
        text = "".join(filter(str.isprintable, unicodedata.normalize("NFKC", text)))
    return text.casefold().lstrip("0").rstrip(".")


def read_name(cell: object) -> str:
    return plain_name(_exact_text(cell))


def plain_name(text: str) -> str:
    """One form for names that look the same, whether a Mac composed them or they came from a web page."""
    return plain_text(text if text.isascii() else unicodedata.normalize("NFC", text).replace("\u00a0", " "))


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
    return plain_text(_exact_text(cell))


def _exact_text(cell: object) -> str:
    if cell in SPREADSHEET_ERRORS:
        raise Unreadable("a spreadsheet has put an error here; format the column as text and enter it again")
    return unescaped(str(cell))


def read_choice(cell: object, meanings: Mapping[str, Meaning], expected: str) -> Meaning:
    """`meanings` is keyed by folded spelling."""
    spelling = folded(cell)
    if spelling not in meanings or str(cell).strip("+-−") != str(cell):  # -1 is not 1, nor A+ an A
        raise Unreadable(f"expected {expected}")
    return meanings[spelling]
