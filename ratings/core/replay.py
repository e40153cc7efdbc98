"""Turns matches into ratings, one at a time. `compiled` runs the same formulas over a long history."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from ratings.core.adjustments import Adjustments
from ratings.core.eligibility import Unrated, why_unrated
from ratings.core.rating_models import ONLY_POOL, AnyRules, main_pool, pool_for, rate_match, rated_from
from ratings.core.records import Change, Forecast, MatchRecord, Standing
from ratings.core.seeding import Origin, Origins


class Outcome(NamedTuple):
    """What a match did to the ratings. `changes` and `previous` line up with `match.humans`."""

    match: MatchRecord
    unrated: Unrated | None
    forecast: Forecast | None
    changes: list[Change]
    # Where each ledger had ended, without any adjustment since.
    previous: Sequence[Standing] = ()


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
        self.ends = {player: dict(by_pool) for player, by_pool in (resume_from or {}).items()}
        self.resumed = frozenset(self.ends)
        # Of the players who were not resumed.
        self.first_rated_at: dict[int, datetime] = {}

    def play(self, match: MatchRecord) -> Outcome:
        if reason := why_unrated(match, self._cutover):
            return Outcome(match, reason, None, [])
        pool, at = pool_for(match.mode, self._rules), match.played_at
        for human in match.humans:
            if human.player not in self.ends:
                self.first_rated_at[human.player], self.ends[human.player] = at, {}
        previous = {human.player: self._last(human.player, pool) for human in match.humans}
        before = {player: self._adjustments.applied(player, last, at) for player, last in previous.items()}
        forecast, changes = rate_match(match, before, self._rules)
        for change in changes:
            self.ends[change.player][pool] = Standing(
                change.rating_after, change.rd_after, change.volatility_after, change.number, at
            )
        return Outcome(match, None, forecast, changes, list(previous.values()))

    def standing(self, player: int, before: datetime | None = None, pool: str | None = None) -> Standing:
        """In the player's main pool, unless one is named."""
        last = self._last(player, self.main_pool(player) if pool is None else pool)
        return self._adjustments.applied(player, last, before)

    def main_pool(self, player: int) -> str:
        return main_pool(by_pool) if (by_pool := self.ends.get(player)) else ONLY_POOL

    def origin(self, player: int) -> Origin:
        """The origin of a player who was not resumed."""
        return self._origins.of(player, self.first_rated_at.get(player))

    def _last(self, player: int, pool: str) -> Standing:
        return self.ends.get(player, {}).get(pool) or self.origin(player).standing(self._rules)
