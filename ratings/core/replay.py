"""Turns matches into ratings. Live rating, recalculation and previews all run this one loop."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from ratings.core.adjustments import Adjustments
from ratings.core.eligibility import Unrated, why_unrated
from ratings.core.rating_models import ONLY_POOL, AnyRules, main_pool, pool_for, rate_match, rated_from
from ratings.core.records import Change, Forecast, MatchRecord, Standing
from ratings.core.seeding import Origin, Origins


class Outcome(NamedTuple):
    """What a match did to the ratings. `changes` lines up with `match.humans`."""

    match: MatchRecord
    unrated: Unrated | None
    forecast: Forecast | None
    changes: list[Change]


class Replay:
    """Give it matches in order of time, then id.

    `resume_from` skips a past that is already rated: it holds each player's standings, by pool.
    """

    def __init__(
        self,
        rules: AnyRules,
        origins: Origins,
        cutover: datetime | None = None,
        resume_from: Mapping[int, Mapping[str, Standing]] | None = None,
        adjustments: Adjustments | None = None,
    ) -> None:
        self._rules, self._origins, self._cutover = rules, origins, rated_from(cutover, rules)
        self._adjustments = adjustments or Adjustments()
        self._standings = {player: dict(by_pool) for player, by_pool in (resume_from or {}).items()}
        self._first_rated_at: dict[int, datetime] = {}
        self.resumed = frozenset(self._standings)

    def play(self, match: MatchRecord) -> Outcome:
        if reason := why_unrated(match, self._cutover):
            return Outcome(match, reason, None, [])
        pool = pool_for(match.mode, self._rules)
        for human in match.humans:
            if human.player not in self._standings:
                self._first_rated_at[human.player], self._standings[human.player] = match.played_at, {}
        before = {human.player: self.standing(human.player, match.played_at, pool) for human in match.humans}
        forecast, changes = rate_match(match, before, self._rules)
        for change in changes:
            self._standings[change.player][pool] = Standing(
                change.rating_after, change.rd_after, change.volatility_after, change.number, match.played_at
            )
        return Outcome(match, None, forecast, changes)

    def standing(self, player: int, before: datetime | None = None, pool: str | None = None) -> Standing:
        """In the player's main pool, unless one is named."""
        last = self._standings.get(player, {}).get(self.main_pool(player) if pool is None else pool)
        return self._adjustments.applied(player, last or self.origin(player).standing(self._rules), before)

    def main_pool(self, player: int) -> str:
        return main_pool(by_pool) if (by_pool := self._standings.get(player)) else ONLY_POOL

    def origin(self, player: int) -> Origin:
        """The origin of a player who was not resumed."""
        return self._origins.of(player, self._first_rated_at.get(player))
