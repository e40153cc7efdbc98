"""Notices the player ids of a file that are probably slips for other ids, in the file or stored."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

from more_itertools import map_reduce

from elefrac_admin.rounded_ids import SAFE_DIGITS, bounds_of_originals, likely_player, originals
from elefrac_admin.tablefile.problems import Problems

SLIPS_SHOWN = 5
UNLIKELY_ZEROS = 4


class PlayerIds:
    def __init__(self, read_stored: Callable[[], Iterable[str]]) -> None:
        self._read_stored = read_stored
        self._in_file: set[str] = set()
        # The first row and the column of each id that could be the outcome of rounding.
        self._round: dict[str, tuple[int, str]] = {}
        self.rounded: set[str] = set()

    def add(self, column: str, rows: Sequence[int], ids: Sequence[str | None]) -> None:
        for new in set(filter(None, ids)) - self._in_file:
            self._in_file.add(new)
            if len(new) > SAFE_DIGITS and bounds_of_originals(new):
                self._round[new] = rows[ids.index(new)], column

    def hint_for(self, rounded: str) -> str:
        """Gives the words that follow the message about an id that is certainly rounded."""
        found = _originals_among(rounded, self._stored)
        return f"; {likely_player(found)}" if found else ""

    def refuse_rounded(self, problems: Problems) -> None:
        """A file that also holds the longer id has not been rounded, so there they may be two players."""
        for player_id, (row, column) in self._round.items():
            found = _originals_among(player_id, self._stored)
            if found and self._in_file.isdisjoint(found) and not self._is_stored(player_id):
                self.rounded.add(player_id)
                advice = "correct it or, if this is someone else, import them in a players file first"
                problems.add(
                    row, column, player_id, f"this looks rounded, and {likely_player(found)}; {advice}"
                )

    def notes(self) -> list[str]:
        everyone = sorted(self._in_file.union(self._stored))
        alike = [ids for ids in map_reduce(everyone, _appearance).values() if len(ids) > 1]
        notes = [
            f"The ids {' and '.join(map(repr, ids))} look alike, but count as different players."
            for ids in list(filter(self._in_file.intersection, alike))[:SLIPS_SHOWN]
        ]
        rounded = []
        for one in sorted(self._round):
            found = _originals_among(one, everyone)
            if found:
                rounded.append(
                    f"The id {one} counts as a player of its own, but looks rounded: {likely_player(found)}."
                )
        notes += rounded[:SLIPS_SHOWN]

        # Chance alone would not end every long number in zeros.
        tails = "".join(text[SAFE_DIGITS:] for text in self._in_file if text.isdecimal())
        if len(tails) >= UNLIKELY_ZEROS and not tails.strip("0"):
            notes.append("Every long player id ends in zeros. Check that no spreadsheet has rounded them.")
        return notes

    @cached_property
    def _stored(self) -> list[str]:
        return sorted(self._read_stored())

    def _is_stored(self, player_id: str) -> bool:
        return bisect_left(self._stored, player_id) < bisect_right(self._stored, player_id)


def _originals_among(player_id: str, in_order: Sequence[str]) -> list[str]:
    bounds = bounds_of_originals(player_id)
    if not bounds:
        return []
    low, high = bounds
    return originals(player_id, in_order[bisect_left(in_order, low) : bisect_right(in_order, high)])


def _appearance(text: str) -> str:
    """Without letter case, Unicode form, invisible marks, leading zeros or a final full stop."""
    if not text.isascii():
        text = "".join(filter(str.isprintable, unicodedata.normalize("NFKC", text)))
    return text.casefold().lstrip("0").rstrip(".")
