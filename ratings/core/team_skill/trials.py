"""Runs many rule sets over the same matches in one pass, which is what makes fitting quick."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ratings.core.records import MatchRecord
from ratings.core.team_skill import update
from ratings.core.team_skill.lineup import IMPACT_WEIGHTS, Array, Lineup, impacts_of, lineup_of
from ratings.core.team_skill.match_rating import idle_weeks
from ratings.core.team_skill.rules import TeamSkillRules


class _Prepared(NamedTuple):
    """Everything about a match that no constant changes."""

    lineup: Lineup
    rows: NDArray[np.intp]
    rows_in_use: int
    weeks: Array
    played: Array
    impact_parts: Array | None  # a column per weight, as impact is linear in the weights


class Trials:
    """The rule sets tried must share the switches of `rules`, its `max_survival`, and its use of stats."""

    def __init__(self, matches: Sequence[MatchRecord], rules: TeamSkillRules) -> None:
        self._matches = list(map(_Preparer(rules).prepare, matches))

    def win_chances(self, candidates: Sequence[TeamSkillRules]) -> Array:
        """A row per match and a column per candidate."""
        skills, chances = _Skills(candidates), np.empty((len(self._matches), len(candidates)))
        for number, match in enumerate(self._matches):
            chances[number] = skills.play(match)
        return chances


class Forecaster:
    """The trial of one rule set, which need not keep the matches."""

    def __init__(self, rules: TeamSkillRules) -> None:
        self._preparer, self._skills = _Preparer(rules), _Skills([rules])

    def play(self, match: MatchRecord) -> float:
        return self._skills.play(self._preparer.prepare(match)).item()


class _Skills:
    """A row for each rating that a player has, and a column per rule set."""

    def __init__(self, candidates: Sequence[TeamSkillRules]) -> None:
        self._rules = _side_by_side(candidates)
        self._weights = np.array([[getattr(c, name) for c in candidates] for name in IMPACT_WEIGHTS])
        self._ratings = self._variances = self._draw_excesses = np.empty((0, len(candidates)))

    def play(self, match: _Prepared) -> Array:
        """Predicts the match, then learns from it."""
        if match.rows_in_use > len(self._ratings):
            self._add_rows(match.rows_in_use)
        rows, rules = match.rows, self._rules
        impacts = None if match.impact_parts is None else match.impact_parts @ self._weights
        grown = update.idle_variances(self._variances[rows], match.weeks, rules)
        before = update.Beliefs(self._ratings[rows], grown, self._draw_excesses[rows])
        after = update.update(match.lineup, before, match.played, impacts, rules)
        self._ratings[rows], self._variances[rows], self._draw_excesses[rows] = after.beliefs
        return after.win_chances

    def _add_rows(self, rows: int) -> None:
        newcomers = np.ones((rows, self._ratings.shape[1]))
        self._ratings = np.concatenate([self._ratings, newcomers * update.starting_rating(self._rules)])
        self._variances = np.concatenate([self._variances, newcomers * self._rules.start_rd**2])
        self._draw_excesses = np.concatenate([self._draw_excesses, np.zeros_like(newcomers)])


class _Preparer:
    """Give it matches in order."""

    def __init__(self, rules: TeamSkillRules) -> None:
        self._rules = rules
        self._rows: dict[tuple[int, str | None], int] = {}
        self._history: dict[int, tuple[int, datetime | None]] = {}
        no_weights = dict.fromkeys(IMPACT_WEIGHTS, 0.0)
        self._one_weight_each = [_with(rules, no_weights | {name: 1.0}) for name in IMPACT_WEIGHTS]

    def prepare(self, match: MatchRecord) -> _Prepared:
        mode = match.mode if self._rules.per_mode else None
        rows = [self._rows.setdefault((human.player, mode), len(self._rows)) for human in match.humans]
        history = [self._history.get(row, (0, None)) for row in rows]
        for row, (played, _) in zip(rows, history, strict=True):
            self._history[row] = played + 1, match.played_at
        return _Prepared(
            lineup_of(match, self._rules),
            np.array(rows),
            len(self._rows),
            np.array([[idle_weeks(rated_at, match.played_at)] for _, rated_at in history]),
            np.array([[played] for played, _ in history], dtype=float),
            self._impact_parts(match) if update.reads_stats(self._rules) else None,
        )

    def _impact_parts(self, match: MatchRecord) -> Array | None:
        parts = [impacts_of(match, rules) for rules in self._one_weight_each]
        return None if parts[0] is None else np.array(parts).T


def _side_by_side(candidates: Sequence[TeamSkillRules]) -> TeamSkillRules:
    """One rule set in which each constant that differs is an array."""
    fields = zip(*candidates, strict=True)
    return TeamSkillRules._make(values[0] if len(set(values)) == 1 else np.array(values) for values in fields)


def _with(rules: TeamSkillRules, constants: dict[str, float]) -> TeamSkillRules:
    return TeamSkillRules._make((rules._asdict() | constants).values())
