"""What every shape of history file gives to an import."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from more_itertools import chunked

from elefrac_admin.tablefile.problems import Problems
from elefrac_admin.tablefile.reader import TableFile
from ratings.core.reports import MatchReport, PlayerReport
from ratings.models import AddedMode

GAMES_PER_PART = 2000


class FiledMatch(NamedTuple):
    first_row: int
    report: MatchReport
    # The fingerprint that it has if it was stored when its kills and deaths were not read.
    bare_fingerprint: str = ""


# The games under each id: one, unless scoreboards were filed under the wrong match.
Games = dict[str, list[FiledMatch]]


class HistoryFile:
    """A subclass reads all of its file when it is made, and then gives the games a part at a time."""

    file: TableFile
    match_ids: int
    # They are stored along with the matches.
    new_modes: list[AddedMode]
    # Stored rows would now be read differently, so the summary offers to read them again.
    offers_rereading = False

    def parts(self, problems: Problems) -> Iterator[Games]:
        """A game that cannot be right is left out, and added to `problems`."""
        raise NotImplementedError

    def notes(self) -> list[str]:
        """Says what was assumed or left out, once the parts are read."""
        return self.file.notes()

    def rests_on_a_guess(self) -> bool:
        """If so, the summary shows how one row was read."""
        return False

    def remember(self) -> None:
        """Stores what a later import of this file must know, in the transaction in which it goes live."""

    def rows_left_out(self) -> set[int]:
        return {row for row, _ in self.file.problems.found}

    def players(self) -> list[PlayerReport]:
        """Returns what it knows of its players besides their matches."""
        return []

    def close(self) -> None:
        """Frees whatever it keeps on disk."""


def in_parts(games: Iterable[FiledMatch]) -> Iterator[Games]:
    return ({game.report.match_id: [game] for game in part} for part in chunked(games, GAMES_PER_PART))
