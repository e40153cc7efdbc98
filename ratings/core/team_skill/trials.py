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
    weeks: Array
    played: Array
    impact_parts: Array | None  # a column per weight, as impact is linear in the weights


class Trials:
    """The rule sets tried must share the switches of `rules`, its `max_survival`, and its use of stats."""

    def __init__(self, matches: Sequence[MatchRecord], rules: TeamSkillRules) -> None:
        self._rules = rules
        self._rows: dict[tuple[int, str | None], int] = {}
        self._history: dict[int, tuple[int, datetime | None]] = {}
        no_weights = dict.fromkeys(IMPACT_WEIGHTS, 0.0)
        self._one_weight_each = [_with(rules, no_weights | {name: 1.0}) for name in IMPACT_WEIGHTS]
        self._matches = [self._prepare(match) for match in matches]

    def win_chances(self, candidates: Sequence[TeamSkillRules]) -> Array:
        """A row per match and a column per candidate. Each match is predicted, then learned from."""
        rules = _side_by_side(candidates)
        weights = np.array([[getattr(c, name) for c in candidates] for name in IMPACT_WEIGHTS])
        everyone = np.ones((len(self._rows), len(candidates)))
        ratings, variances = everyone * update.starting_rating(rules), everyone * rules.start_rd**2
        chances = np.empty((len(self._matches), len(candidates)))
        for number, (lineup, rows, weeks, played, impact_parts) in enumerate(self._matches):
            impacts = None if impact_parts is None else impact_parts @ weights
            grown = update.idle_variances(variances[rows], weeks, rules)
            after = update.update(lineup, ratings[rows], grown, played, impacts, rules)
            chances[number], ratings[rows], variances[rows] = (
                after.win_chances,
                after.ratings,
                after.variances,
            )
        return chances

    def _prepare(self, match: MatchRecord) -> _Prepared:
        mode = match.mode if self._rules.per_mode else None
        rows = [self._rows.setdefault((human.player, mode), len(self._rows)) for human in match.humans]
        history = [self._history.get(row, (0, None)) for row in rows]
        for row, (played, _) in zip(rows, history, strict=True):
            self._history[row] = played + 1, match.played_at
        return _Prepared(
            lineup_of(match, self._rules),
            np.array(rows),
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
