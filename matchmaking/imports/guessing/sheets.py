"""Proposes the columns of a sheet, which has a row for each match."""

import re
from itertools import pairwise

from elefrac_admin.tablefile.layout import Layout
from elefrac_admin.tablefile.values import folded
from matchmaking.core.scores import read_final_score
from matchmaking.imports.guessing.columns import Columns, is_number, number_in
from matchmaking.imports.guessing.sides import (
    LOSER_TITLE,
    ROWS_TO_SHOW_A_POOL,
    WINNER_TITLE,
    Sides,
    find_sides,
)
from matchmaking.imports.guessing.words import result_meant, words_in
from matchmaking.imports.layouts import SHEET, WINNERS_SHEET, side_columns

_SCORE_TITLE = re.compile(
    r"score|goal|point|pts|round|punkt|tore|buts|gol|punt|games|sets|legs|wins|점수", re.I
)
_RESULT_TITLE = re.compile(r"score|result|outcome|ergebnis|uitslag|sets?\b|satz|marcador|won|win", re.I)
_SET_TITLE = re.compile(r"(set|satz|game|manche|tie.?break)\W*\d*$", re.I)
_NO_SCORE_TITLE = re.compile(
    r"elo|rating|mmr|rank|diff|before|after|change|total|\bid\b|_id|%|"
    r"court|table|board|week|season|year|time|minutes|length",
    re.I,
)
_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d)?")


def guess_sheet(columns: Columns) -> Layout | None:
    sides = find_sides(columns)
    if sides is None:
        return None
    shape = WINNERS_SHEET if sides.winners_first else SHEET
    for name, positions in zip(side_columns(shape), sides[:2], strict=True):
        columns.give(name, positions)
    columns.give("final_score", _final_scores(columns))
    columns.give_by_title(shape, but=side_columns(shape))
    columns.give_time()
    if shape is WINNERS_SHEET:
        _give_winners_scores(columns)
    else:
        _give_winner_and_scores(columns, sides)
    return shape


def _final_scores(columns: Columns) -> list[int]:
    """A time of day and a duration look like scores, so those need a title that says so."""
    clocks, scores = columns.free(_CLOCK.fullmatch), columns.free(read_final_score)
    sets, titled = columns.titled(_SET_TITLE, scores), columns.titled(_RESULT_TITLE, scores)
    whole = [at for at in titled if at not in sets + columns.titled(_NO_SCORE_TITLE, clocks)]
    return whole[:1] or sets or [at for at in scores if at not in clocks][:1]


def _give_winners_scores(columns: Columns) -> None:
    """One side's score alone says nothing, and nor do two that the winners often lose by."""
    scores = columns.holding("winner_score") + columns.holding("loser_score")
    for at in scores:
        del columns.meanings[at]
    titled = columns.titled(_SCORE_TITLE, _numbers(columns))
    by_result = columns.titled(WINNER_TITLE, titled)[:1] + columns.titled(LOSER_TITLE, titled)[:1]
    for pair in (scores, by_result, titled):
        if len(pair) == 2:
            rows = zip(*(map(number_in, columns.cells[at]) for at in pair), strict=True)
            is_ahead = [a >= b for a, b in rows if a is not None and b is not None]
            if sum(is_ahead) >= 0.9 * len(is_ahead):
                columns.meanings |= dict(zip(pair, ("winner_score", "loser_score"), strict=True))
                return


def _give_winner_and_scores(columns: Columns, sides: Sides) -> None:
    own_words = [set().union(*(words_in(columns.titles[at]) for at in side)) for side in sides[:2]]
    if not columns.holding("winner"):
        titles = {folded(columns.titles[at]) for at in sides.first + sides.second}.union(*own_words)
        sides_named = columns.free(
            lambda cell: not is_number(cell) and (folded(cell) in titles or result_meant(cell) == "draw")
        )
        columns.give("winner", (columns.titled(WINNER_TITLE, sides.echoes) or sides_named)[:1])
    has_result = columns.holding("winner") or columns.holding("final_score")
    if not (columns.holding("team_1_score") and columns.holding("team_2_score")):
        for at in columns.holding("team_1_score") + columns.holding("team_2_score"):
            del columns.meanings[at]
        numbers = _numbers(columns)
        scores = columns.titled(_SCORE_TITLE, numbers) or (
            [] if has_result else _if_like_scores(columns, numbers)
        )
        if len(scores) == 2:
            first_words = words_in(columns.titles[scores[0]]) - words_in(columns.titles[scores[1]])
            if first_words & (own_words[1] - own_words[0]):
                scores.reverse()
            columns.meanings |= dict(zip(scores, ("team_1_score", "team_2_score"), strict=True))
    if not (has_result or columns.holding("team_1_score")):
        results = columns.free(lambda cell: result_meant(cell) or cell == "2")
        echoes = [at for at in sides.echoes if not LOSER_TITLE.search(columns.titles[at])]
        columns.give("winner", (columns.titled(_RESULT_TITLE, results) or echoes)[:1])


def _if_like_scores(columns: Columns, numbers: list[int]) -> list[int]:
    """Over some rows, each side's score goes up and down."""
    for at in numbers:
        own = [number for number in map(number_in, columns.cells[at]) if number is not None]
        if len(own) >= ROWS_TO_SHOW_A_POOL and own in (sorted(own), sorted(own, reverse=True)):
            return []
    return numbers


def _numbers(columns: Columns) -> list[int]:
    """Leaves out ratings, ids and columns that count the rows."""

    def counts_rows(at: int) -> bool:
        numbers = [number for number in map(number_in, columns.cells[at]) if number is not None]
        return (
            len(numbers) > 3
            and all(abs(later - number) == 1 for number, later in pairwise(numbers))
            and len(set(numbers)) == len(numbers)
        )

    return [
        at
        for at in columns.free(is_number)
        if not (_NO_SCORE_TITLE.search(columns.titles[at]) or counts_rows(at))
    ]
