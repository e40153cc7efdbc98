"""Names as games send them, made fit to store and to show. No name is worth losing a result for."""

import re
import unicodedata
from functools import lru_cache

from elefrac_admin.db.fields import MAX_TEXT_LENGTH

# A terminal's colours, and the Source engine's. Without its control character, each would leave a stump.
_CONTROL_SEQUENCES = re.compile(r"\x1b\[[\d;]*[A-Za-z]?|\x07[\dA-Fa-f]{6}|\x08[\dA-Fa-f]{8}")
_BREAKS = re.compile(r"[\t\n\v\f\r]+")
# A lone surrogate is half of a character, or a byte of one.
_UNSTORABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
# Quake's, Minecraft's and Unity's.
_COLOUR_CODES = re.compile(r"\^\d|§[\da-fk-or]|</?color(=[^<>]*)?>", re.IGNORECASE | re.ASCII)
_DIRECTION_CHANGES = re.compile("[\u202a-\u202e\u2066-\u2069]")
# What a decoder on the way has made of a character that was cut in two.
_CUT_CHARACTER = "\ufffd"
# Letters that draw nothing, which players pick in order to have no name.
_FILLERS = "\u115f\u1160\u2800\u3164\uffa0"
_ACCENTS = re.compile("[\u0300-\u036f]")
# Unicode does not take these for accented letters, but whoever lacks them on a keyboard does.
_STROKES = str.maketrans("øłđħı", "oldhi")


def folded_name(name: str) -> str:
    """Gives what searches compare, so that letter case, accents and full-width forms do not matter."""
    if name.isascii():
        return name.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", name.casefold())).casefold()
    return unicodedata.normalize("NFC", bare).translate(_STROKES)


def composed(text: str) -> str:
    """Gives one form to text that looks the same, whether a Mac composed it or a web page."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).replace("\u00a0", " ")


def storable(text: str) -> str:
    """Puts text on one line, within the limit and without control characters. Other text stays as it is."""
    if not text.isprintable():
        text = _UNSTORABLE.sub("", _BREAKS.sub(" ", _CONTROL_SEQUENCES.sub("", text))).strip()
    return composed(text)[:MAX_TEXT_LENGTH]


def storable_prose(text: str) -> str:
    """Keeps its lines, and drops other control characters."""
    return "\n".join(_UNSTORABLE.sub("", line.expandtabs(1)) for line in text.splitlines()).strip()


def tidy_name(text: str) -> str:
    """Storable, and without colour codes. Empty if nothing of it would be seen."""
    name = storable(_DIRECTION_CHANGES.sub("", _COLOUR_CODES.sub("", text))).rstrip(_CUT_CHARACTER).strip()
    return name if any(map(_is_visible, name)) else ""


@lru_cache(maxsize=1024)
def _is_visible(character: str) -> bool:
    is_blank = character.isspace() or unicodedata.category(character) == "Cf"
    return not (is_blank or character in _FILLERS)
