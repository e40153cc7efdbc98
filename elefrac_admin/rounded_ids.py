"""Recognises a long numeric id that has been through a spreadsheet or a floating-point number."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

# Any whole number of up to this many digits survives both.
SAFE_DIGITS = 15
LONGEST_NUMBER = 30
ORIGINALS_NAMED = 3
# As spreadsheets, C and Java write it. With neither a point nor a sign, `5e12` may well be hexadecimal.
_SCIENTIFIC = re.compile(r"\d([.,]\d+)?E\+0?\d\d|\d[.,]\d+E\d\d", re.IGNORECASE | re.ASCII)


def is_scientific(text: str) -> bool:
    return bool(_SCIENTIFIC.fullmatch(text))


def bounds_of_originals(text: str) -> tuple[str, str] | None:
    """Whatever id this is a rounded form of sorts between these two. `None` if it is a form of none."""
    found = _value_and_step(text)
    if not found:
        return None
    value, step = found
    digits = len(str(value))
    return str(max(value - step, 10 ** (digits - 1))), str(min(value + step, 10**digits - 1))


def originals(text: str, candidates: Iterable[str]) -> list[str]:
    """The candidates that it may be a rounded form of, the nearest first."""
    found = _value_and_step(text)
    if not found:
        return []
    value, step = found
    distances = {
        other: abs(int(other) - value) for other in candidates if _is_number(other) and other != text
    }
    return sorted((other for other in distances if distances[other] < step), key=distances.__getitem__)


def likely_player(found: Sequence[str]) -> str:
    """Such as "it is probably the player 76561198012345678", from `originals`."""
    if len(found) == 1:
        return f"it is probably the player {found[0]}"
    more = f" or {len(found) - ORIGINALS_NAMED:,} more" if len(found) > ORIGINALS_NAMED else ""
    return f"it could be any of the players {', '.join(found[:ORIGINALS_NAMED])}{more}"


def _value_and_step(text: str) -> tuple[int, int] | None:
    """The number, and a distance that rounding it cannot have moved it."""
    if is_scientific(text):
        number = Decimal(text.replace(",", "."))
        return int(number), 10 ** max(0, int(number.as_tuple().exponent))
    if not (_is_number(text) and len(text) > SAFE_DIGITS):
        return None
    value, significant = int(text), len(text.rstrip("0"))
    if significant <= SAFE_DIGITS:
        return value, 10 ** (len(text) - significant)
    # C prints all of a float's digits, and JavaScript as few as identify it.
    nearest = float(value)
    if value > 2**53 and value in (int(nearest), int(Decimal(repr(nearest)))):
        return value, 2 ** (value.bit_length() - 53) + 1
    return None


def _is_number(text: str) -> bool:
    return text.isascii() and text.isdigit() and text[0] != "0" and len(text) <= LONGEST_NUMBER
