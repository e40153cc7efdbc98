"""Proposes the columns of a table that has a row for each player in a match."""

import re
from collections.abc import Callable
from itertools import groupby

from more_itertools import split_into

from matchmaking.imports.guessing.columns import PLAYER_TITLE, Columns, is_number, is_time, number_in
from matchmaking.imports.guessing.words import result_meant
from matchmaking.imports.layouts import PLAYER_ROWS

_MATCH_TITLE = re.compile(r"match|game|parti|spiel|\bid|id\b", re.IGNORECASE)
_RESULT_TITLE = re.compile("result|outcome|win|won|ergebnis|sieg", re.IGNORECASE)
MOST_ROWS_OF_A_MATCH = 64
# A pattern must hold in this share of the matches.
MOSTLY = 0.7


def guess_player_rows(columns: Columns) -> None:
    columns.give_by_title(PLAYER_ROWS)
    if not columns.holding("match_id"):
        runs = [at for at in columns.free() if _marks_matches(columns.cells[at])]
        undated = [at for at in runs if at not in columns.free(is_time)]
        columns.give("match_id", (columns.titled(_MATCH_TITLE, runs) or undated)[:1])
    columns.give_time()
    if not columns.holding("match_id"):
        return
    sizes = [len(list(rows)) for _, rows in groupby(columns.cells[columns.holding("match_id")[0]])]

    def holding_in_each_match(fits: Callable[[list[str]], bool], among: list[int]) -> list[int]:
        return [
            at for at in among if sum(map(fits, split_into(columns.cells[at], sizes))) > MOSTLY * len(sizes)
        ]

    if not columns.holding("player_id"):
        names = holding_in_each_match(_are_different, [at for at in columns.free() if at in columns.names])
        columns.give("player_id", (columns.titled(PLAYER_TITLE, names) or names)[:1])
    if not columns.holding("result"):
        results = holding_in_each_match(_are_results, columns.free(result_meant))
        in_words = [at for at in results if not {"1", "yes", "true"} & {c.lower() for c in columns.cells[at]}]
        columns.give("result", (columns.titled(_RESULT_TITLE, results) or in_words)[:1])
    if not any(map(columns.holding, ("result", "margin", "opponent_score"))):
        margins = holding_in_each_match(_are_margins, columns.free(is_number))
        columns.give("margin", [at for at in margins if any(map(number_in, columns.cells[at]))][:1])
    if not columns.holding("team"):
        sides = holding_in_each_match(_are_sides, [at for at in columns.free() if at in columns.names])
        columns.give("team", [at for at in sides if len(set(columns.cells[at]) - {""}) == 2][:1])


def has_a_row_per_player(columns: Columns) -> bool:
    """Players who also stand in another column are a sheet's, unless a match's rows have sides too."""
    players = columns.holding("player_id")
    if not (players and columns.holding("match_id")):
        return False
    if columns.holding("team"):
        return True
    has_opponents = any(players[0] in pool for pool in columns.pools)
    ids = columns.cells[columns.holding("match_id")[0]]
    has_results = any(map(columns.holding, ("result", "margin", "opponent_score")))
    return has_results and len(set(ids)) < len(ids) and (not has_opponents or 2 * len(set(ids)) >= len(ids))


def _marks_matches(cells: list[str]) -> bool:
    sizes = [len(list(rows)) for _, rows in groupby(cells)]
    is_in_runs = len(sizes) == len(set(cells)) > 1
    return is_in_runs and sum(2 <= size <= MOST_ROWS_OF_A_MATCH for size in sizes) > MOSTLY * len(sizes)


def _are_different(cells: list[str]) -> bool:
    return len(set(cells) - {""}) == len(cells) > 1


def _are_results(cells: list[str]) -> bool:
    results = list(map(result_meant, cells))
    wins, losses = results.count("win"), results.count("loss")
    return set(results) == {"draw"} or (min(wins, losses) > 0 and abs(wins - losses) <= 2)


def _are_margins(cells: list[str]) -> bool:
    numbers = {number for number in map(number_in, cells) if number is not None}
    return len(cells) > 1 and 0 < len(numbers) <= 2 and min(numbers) == -max(numbers)


def _are_sides(cells: list[str]) -> bool:
    return len(set(cells)) == 2 and abs(2 * cells.count(cells[0]) - len(cells)) <= 2
