"""Works out sides and results from rows that give only a result, a margin, or points for and against."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from ratings.core.records import SIDES, Result, Winner, result_for
from ratings.core.reports import ScoreLine


class Remark(StrEnum):
    BY_MARGIN = "Matches whose result was taken from their margins or scores"
    WINNERS_FIRST = "Matches with no sides, whose winners were taken as one side"
    MARGINS_DIFFER = "Matches whose rows disagree on the margin"
    OUTVOTED = "Of those, with rows that disagree on the winner too, and given the result that most rows show"
    UNDECIDED = "Of those, with rows so evenly split on the winner that the match has no result"


class NoSides(Exception):
    """Says why the sides cannot be told."""


class Tally(NamedTuple):
    margin: float | None
    team_score: float | None
    opponent_score: float | None


class Outcome(NamedTuple):
    lines: tuple[ScoreLine, ...]
    remarks: list[Remark]
    winners_first: bool
    scores: tuple[float, float] | None


def work_out(lines: Sequence[ScoreLine], tallies: Sequence[Tally]) -> Outcome | None:
    """Returns nothing if the rows have all that they can give already."""
    points = list(map(_points_for_and_against, lines, tallies))
    margins = [pair[0] - pair[1] if pair else t.margin for pair, t in zip(points, tallies, strict=True)]
    has_sides, has_results = any(line.team for line in lines), any(line.result for line in lines)
    if (has_sides and has_results) or not (has_results or any(margin is not None for margin in margins)):
        return None
    remarks = [] if has_results else [Remark.BY_MARGIN]
    if has_sides:
        winner, doubts = _winner_by(lines, margins)
        results = (
            result_for(line.team, winner) if line.team and winner is not None else None for line in lines
        )
        seated = [line._replace(result=result) for line, result in zip(lines, results, strict=True)]
        remarks += doubts
    else:
        results = (
            line.result if has_results else _result_of(m) for line, m in zip(lines, margins, strict=True)
        )
        seated = _seated([line._replace(result=result) for line, result in zip(lines, results, strict=True)])
        remarks.append(Remark.WINNERS_FIRST)
    scores = {
        pair if line.team == 1 else (pair[1], pair[0])
        for line, pair in zip(seated, points, strict=True)
        if pair and line.team
    }
    if not (scores or has_sides):
        own = [
            {t.team_score for line, t in zip(seated, tallies, strict=True) if line.team == s} for s in SIDES
        ]
        scores = {(a, b) for a in own[0] for b in own[1] if a is not None and b is not None}
    return Outcome(tuple(seated), remarks, not has_sides, scores.pop() if len(scores) == 1 else None)


def _points_for_and_against(line: ScoreLine, tally: Tally) -> tuple[float, float] | None:
    own = line.score if tally.team_score is None else tally.team_score
    return None if own is None or tally.opponent_score is None else (own, tally.opponent_score)


def _result_of(margin: float | None) -> Result | None:
    return (
        None if margin is None else Result.WIN if margin > 0 else Result.LOSS if margin < 0 else Result.DRAW
    )


def _winner_by(lines: Sequence[ScoreLine], margins: list[float | None]) -> tuple[Winner | None, list[Remark]]:
    """Someone who came late or left early has the margin of their own minutes, so the most rows decide."""
    leads = [
        margin if line.team == 1 else -margin
        for line, margin in zip(lines, margins, strict=True)
        if line.team and margin is not None
    ]
    votes = Counter(Winner.SIDE_1 if n > 0 else Winner.SIDE_2 if n < 0 else Winner.DRAW for n in leads)
    remarks = [Remark.MARGINS_DIFFER] if len(set(leads)) > 1 else []
    if len(votes) < 2:
        return next(iter(votes), None), remarks
    (winner, most), (_, second_most) = votes.most_common(2)
    if most == second_most:
        return None, [*remarks, Remark.UNDECIDED]
    return winner, [*remarks, Remark.OUTVOTED]


def _seated(lines: list[ScoreLine]) -> list[ScoreLine]:
    results = {line.result for line in lines if not line.is_bot}
    if results == {Result.DRAW} and len(lines) == len(SIDES):
        return [line._replace(team=side) for line, side in zip(lines, SIDES, strict=True)]
    if Result.DRAW in results:
        raise NoSides("expected 1 or 2, since a draw does not show who was on which side")
    if results != {Result.WIN, Result.LOSS}:
        raise NoSides("expected 1 or 2, or else winners and losers, and a result for every player")
    sides: dict[Result | None, int] = {Result.WIN: 1, Result.LOSS: 2}
    return [line._replace(team=sides.get(line.result)) for line in lines]
