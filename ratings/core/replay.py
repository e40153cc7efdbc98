"""Turns matches into ratings. Live rating, recalculation and previews all run this one loop."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from ratings.core.adjustments import Adjustments
from ratings.core.eligibility import Unrated, why_unrated
from ratings.core.match_rating import rate_match
from ratings.core.records import Change, Forecast, MatchRecord, Standing
from ratings.core.rules import Rules
from ratings.core.seeding import Origin, Origins


class Outcome(NamedTuple):
    """What a match did to the ratings. `changes` lines up with `match.humans`."""

    match: MatchRecord
    unrated: Unrated | None
    forecast: Forecast | None
    changes: list[Change]


class Replay:
    """Give it matches in order of time, then id. `resume_from` skips a past that is already rated."""

    def __init__(
        self,
        rules: Rules,
        origins: Origins,
        cutover: datetime | None = None,
        resume_from: Mapping[int, Standing] | None = None,
        adjustments: Adjustments | None = None,
    ) -> None:
        self._adjustments = adjustments or Adjustments()
        self._rules, self._origins, self._cutover = rules, origins, cutover
        self._standings = dict(resume_from or {})
        self.resumed = frozenset(self._standings)
        self._first_rated_at: dict[int, datetime] = {}

    def play(self, match: MatchRecord) -> Outcome:
        if reason := why_unrated(match, self._cutover):
            return Outcome(match, reason, None, [])
        for human in match.humans:
            if human.player not in self._standings:
                self._first_rated_at[human.player] = match.played_at
        before = {human.player: self.standing(human.player, match.played_at) for human in match.humans}
        forecast, changes = rate_match(match, before, self._rules)
        for change in changes:
            self._standings[change.player] = Standing(
                change.rating_after, change.rd_after, change.volatility_after, change.number, match.played_at
            )
        return Outcome(match, None, forecast, changes)

    def standing(self, player: int, before: datetime | None = None) -> Standing:
        last = self._standings.get(player) or self.origin(player).standing(self._rules)
        return self._adjustments.applied(player, last, before)

    def origin(self, player: int) -> Origin:
        """The origin of a player who was not resumed."""
        return self._origins.of(player, self._first_rated_at.get(player))
