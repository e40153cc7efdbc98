"""Reading one cell that is not empty. Text cells arrive stripped; xlsx cells keep their own type."""

import re
import unicodedata
from collections.abc import Mapping
from datetime import time, timedelta
from typing import TypeVar

from elefrac_admin.db.fields import MAX_TEXT_LENGTH
from elefrac_admin.names import composed
from elefrac_admin.rounded_ids import SAFE_DIGITS, is_scientific
from elefrac_admin.tablefile.writing import unescaped

Meaning = TypeVar("Meaning")

LONGEST_DURATION = 1_000_000
SPREADSHEET_ERRORS = {"#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!"}
_YES = ["true", "t", "yes", "y", "1", "1_0", "x", "wahr", "vrai", "verdadero"]
_NO = ["false", "f", "no", "n", "0", "0_0", "falsch", "faux", "falso"]
YES_OR_NO = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)


class Unreadable(ValueError):
    """Says what was expected instead."""


class Rounded(Unreadable):
    """An id that has lost its last digits."""


class TwoPartTime(time):
    """A workbook's cell that shows as 12:34, with no seconds."""


class TwoPartSpan(timedelta):
    """The same for a cell that may pass 24 hours, as in 25:10."""


def folded(cell: object) -> str:
    """`Team Deathmatch`, `team-deathmatch` and `TeamDeathmatch` all fold to the same word."""
    words = re.findall(r"[^\W_]+", str(cell).casefold())
    return ("_" if all(word.isdigit() for word in words) else "").join(words)


def word_of(cell: object) -> str:
    """Titles and words are compared without regard to letter case or spacing, but -1 is not 1."""
    return "".join(composed(str(cell)).casefold().split())


def read_duration(cell: object) -> int:
    """Reads seconds, or 12:34 as minutes and seconds, or 1:02:03 with hours."""
    text = str(_seconds_meant(cell) if isinstance(cell, time | timedelta) else cell)
    found = re.fullmatch(r"(\d{1,7})((?::[0-5]\d){0,2})(\.\d+|,\d\d?)?", text, re.ASCII)
    if not found:
        raise Unreadable("expected seconds, or minutes and seconds such as 12:34")
    seconds = int(found[1])
    for part in found[2].split(":")[1:]:
        seconds = 60 * seconds + int(part)
    if seconds > LONGEST_DURATION:
        raise Unreadable(f"expected at most {LONGEST_DURATION:,} seconds")
    return round(seconds + float((found[3] or "0").replace(",", ".")))


def as_in_a_workbook(duration: object) -> object:
    """A spreadsheet may save a typed 12:34 to CSV as 12:34:00. Few matches really last six hours."""
    found = re.fullmatch(r"(\d{1,3}):([0-5]\d):00", str(duration), re.ASCII)
    if isinstance(duration, str) and found and int(found[1]) >= 6:
        return timedelta(hours=int(found[1]), minutes=int(found[2]))
    return duration


def _seconds_meant(cell: time | timedelta) -> float:
    """A spreadsheet stores a typed 12:34 as hours and minutes, and some then show it as 12:34:00."""
    if isinstance(cell, timedelta):
        seconds = cell.total_seconds()
    else:
        seconds = 3600 * cell.hour + 60 * cell.minute + cell.second + cell.microsecond / 1e6
    if isinstance(cell, TwoPartTime | TwoPartSpan):
        return seconds / 60
    if seconds >= 3600 and not seconds % 60:
        first, second = divmod(int(seconds) // 60, 60)
        raise Unreadable(
            f"{first}:{second:02} could be hours and minutes, or minutes and seconds; "
            f"write it in seconds, as {int(seconds)} or {int(seconds) // 60}"
        )
    return seconds


def read_text(cell: object) -> str:
    return plain_text(composed(_exact_text(cell)))


def read_untidy_text(cell: object) -> str:
    text = _exact_text(cell)
    # A stray quotation mark makes one cell of several rows, and cleaning that would lose them unnoticed.
    if re.search(r"[\r\n]", text) and re.search(r"[,;|\t]", text):
        raise Unreadable("expected text on one line; look for a stray quotation mark")
    return composed(text)


def plain_text(text: str) -> str:
    if len(text) > MAX_TEXT_LENGTH:
        raise Unreadable(f"expected at most {MAX_TEXT_LENGTH} characters")
    if not text.isprintable() and any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
        raise Unreadable("expected text on one line, with no control characters")
    return text


def read_id(cell: object) -> str:
    too_long = isinstance(cell, int | float) and abs(cell) >= 10**SAFE_DIGITS
    if too_long or is_scientific(str(cell)):
        raise Rounded("a spreadsheet has rounded this id; format the column as text and enter it again")
    if not isinstance(cell, str | int):
        raise Unreadable("a spreadsheet has turned this id into a number or date; format the column as text")
    return plain_text(_exact_text(cell))


def _exact_text(cell: object) -> str:
    if cell in SPREADSHEET_ERRORS:
        raise Unreadable("a spreadsheet has put an error here; format the column as text and enter it again")
    return unescaped(str(cell))


def read_choice(cell: object, meanings: Mapping[str, Meaning], expected: str) -> Meaning:
    """`meanings` is keyed by folded spelling."""
    # Japanese and Chinese keyboards type full-width letters and digits.
    narrow = unicodedata.normalize("NFKC", str(cell))
    spelling = folded(cell) if folded(cell) in meanings else folded(narrow)
    is_signed = narrow.strip("+-−") != narrow  # -1 is not 1, nor A+ an A
    if spelling not in meanings or is_signed or _digits_are_parted(narrow):
        raise Unreadable(f"expected {expected}")
    return meanings[spelling]


def _digits_are_parted(text: str) -> bool:
    """Folding forgets what stood between two digits, but 2:0 is not 2.0."""
    return bool(re.fullmatch(r"(team|side)?\W*\d\W+0+\W*", text, re.IGNORECASE)) and not re.search(
        r"[.,]0", text
    )
