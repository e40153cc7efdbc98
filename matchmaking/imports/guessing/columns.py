"""A file's columns, what their first cells hold, and which of them have been given a meaning."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from itertools import combinations

from elefrac_admin.tablefile.layout import Layout
from elefrac_admin.tablefile.outline import Outline
from elefrac_admin.tablefile.times import TimeReader
from elefrac_admin.tablefile.values import Unreadable, folded, word_of
from matchmaking.core.name_lists import any_names_in
from matchmaking.core.scores import read_final_score
from matchmaking.imports.guessing.words import result_meant

Pairs = list[tuple[str, str]]

CELLS_TRIED = 40
# Two columns are of one pool if they share this much of the smaller one's names.
SHARED_NAMES = 0.25
PLAYER_TITLE = re.compile("player|name|nick|user|spieler|speler|joueur|jugador|giocatore", re.IGNORECASE)
_OFFICIAL_TITLE = re.compile(r"referee|umpire|scorer|judge|schiedsr|arbitr|mvp|host|\bby$", re.IGNORECASE)


class Columns:
    """A column is its position."""

    def __init__(self, outline: Outline) -> None:
        self.titles, self._references = outline.titles, outline.references
        self.cells = [[row[at] for row in outline.first_rows] for at in range(len(self.titles))]
        self.meanings: dict[int, str] = {}

    def pairs(self) -> Pairs:
        return [(ours, self._references[at]) for at, ours in sorted(self.meanings.items())]

    def give(self, ours: str, positions: Iterable[int]) -> None:
        self.meanings |= dict.fromkeys(positions, ours)

    def holding(self, ours: str) -> list[int]:
        return [at for at, meaning in self.meanings.items() if meaning == ours]

    def free(self, fits: Callable[[str], object] = bool) -> list[int]:
        """Returns the columns that have no meaning yet, and in which most filled cells fit."""
        found = []
        for at, title in enumerate(self.titles):
            cells = list(filter(None, self.cells[at]))[:CELLS_TRIED]
            if title and at not in self.meanings and 2 * sum(bool(fits(cell)) for cell in cells) > len(cells):
                found.append(at)
        return found

    def titled(self, pattern: re.Pattern[str], among: Iterable[int]) -> list[int]:
        return [at for at in among if pattern.search(self.titles[at])]

    def give_by_title(self, layout: Layout, *, but: Iterable[str] = ()) -> None:
        """A share, as in "Score %", is never the thing itself."""
        free = [
            title if at not in self.meanings and "%" not in title else ""
            for at, title in enumerate(self.titles)
        ]
        settled = {*but, *self.meanings.values()}
        wanted = layout._replace(columns=tuple(c for c in layout.columns if c.name not in settled))
        for ours, title in wanted.guess_by_title(free):
            self.give(ours, [free.index(title)])

    def give_time(self) -> None:
        """Cells that hold dates count for more than a title such as Time."""
        titled = self.holding("played_at")
        for at in titled:
            del self.meanings[at]
        dated = self.free(is_time)
        own = [at for at in titled if at in dated or folded(self.titles[at]) == "playedat"]
        self.give("played_at", (own or dated or [at for at in titled if any(self.cells[at])])[:1])

    @cached_property
    def names(self) -> dict[int, list[set[str]]]:
        """For each column that may hold players, it has the names in each row."""
        texts = [at for at, cells in enumerate(self.cells) if self.titles[at] and _holds_names(cells)]
        texts = [at for at in texts if not _OFFICIAL_TITLE.search(self.titles[at])]
        return {at: [set(map(word_of, any_names_in(cell))) for cell in self.cells[at]] for at in texts}

    @cached_property
    def pools(self) -> list[list[int]]:
        """Each is a group of columns that draw on the same names."""
        names = {at: set().union(*rows) for at, rows in self.names.items()}
        pool_of = {at: [at] for at in names}
        for one, other in combinations(names, 2):
            smaller = min(len(names[one]), len(names[other]))
            if len(names[one] & names[other]) >= SHARED_NAMES * smaller > 0:
                joined = sorted({*pool_of[one], *pool_of[other]})
                pool_of |= dict.fromkeys(joined, joined)
        return [pool for at, pool in pool_of.items() if len(pool) > 1 and at == pool[0]]


def number_in(cell: str) -> float | None:
    return (
        float(cell.replace(",", "."))
        if re.fullmatch(r"[-+]?\d{1,6}([.,]\d+)?([Ee][-+]?0?\d)?", cell)
        else None
    )


def is_number(cell: str) -> bool:
    return number_in(cell) is not None


def is_time(cell: str) -> bool:
    for order in ("dmy", "mdy") if re.search(r"\d", cell) and not is_number(cell) else ():
        with suppress(Unreadable):
            return bool(TimeReader(date_order=order).read(cell))
    return False


def _holds_names(cells: list[str]) -> bool:
    filled = list(filter(None, cells))[:CELLS_TRIED]
    others = sum(
        bool(is_number(cell) or result_meant(cell) or read_final_score(cell) or is_time(cell))
        for cell in filled
    )
    # One player may well be called W, so a column of results must hold nothing else.
    is_results = all(map(result_meant, filled))
    results = 0 if is_results else sum(bool(result_meant(cell)) and not is_number(cell) for cell in filled)
    return 2 * (others - results) < len(filled)
