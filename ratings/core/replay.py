"""Released names: the engine for one match at a time, as records. The code is in `engine`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from ratings.core.adjustments import Adjustments
from ratings.core.batches import Batch
from ratings.core.catalogue import AnyRules, model_of
from ratings.core.conditions import Conditions
from ratings.core.eligibility import Unrated, why_unrated
from ratings.core.engine import Engine
from ratings.core.ledger import Standings, changes_in, line_of, main_pool
from ratings.core.records import Change, Forecast, MatchRecord, Standing
from ratings.core.seeding import Origin, Origins, SameOrigins


class Outcome(NamedTuple):
    """What a match did to the ratings. `changes` and `previous` line up with `match.humans`."""

    match: MatchRecord
    unrated: Unrated | None
    forecast: Forecast | None
    changes: list[Change]
    # Where each ledger had ended, without any adjustment since.
    previous: Sequence[Standing] = ()

    def lines(self) -> list[tuple[float | None, ...]]:
        previous = self.previous or [Standing(c.rating_before, c.rd_before, 0.0) for c in self.changes]
        return list(map(line_of, self.changes, previous))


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
        self._model, self._origins, self._adjustments = model_of(rules), origins, adjustments or Adjustments()
        self._cutover = self._model.rated_from(cutover)
        self.ends: Standings = {player: dict(by_pool) for player, by_pool in (resume_from or {}).items()}
        self.resumed, self._conditions = frozenset(self.ends), Conditions()
        self.first_rated_at: dict[int, datetime] = {}

    def play(self, match: MatchRecord) -> Outcome:
        if reason := why_unrated(match, self._cutover):
            return Outcome(match, reason, None, [])
        pool, at = self._model.pool_for(match.mode), match.played_at
        for human in match.humans:
            if human.player not in self.ends:
                self.first_rated_at[human.player], self.ends[human.player] = at, {}
        previous = {human.player: self._last(human.player, pool) for human in match.humans}
        before = {player: self._adjustments.applied(player, last, at) for player, last in previous.items()}
        forecast, changes = rate_from_standings(match, before, self._model.rules, self._conditions)
        for c in changes:
            self.ends[c.player][pool] = Standing(c.rating_after, c.rd_after, c.volatility_after, c.number, at)
        return Outcome(match, None, forecast, changes, list(previous.values()))

    def standing(self, player: int, before: datetime | None = None, pool: str | None = None) -> Standing:
        last = self._last(player, self.main_pool(player) if pool is None else pool)
        return self._adjustments.applied(player, last, before)

    def main_pool(self, player: int) -> str:
        return main_pool(self.ends.get(player, {}))

    def origin(self, player: int) -> Origin:
        return self._origins.of(player, self.first_rated_at.get(player))

    def _last(self, player: int, pool: str) -> Standing:
        return self.ends.get(player, {}).get(pool) or self._model.start(self.origin(player).rating)


def rate_from_standings(
    match: MatchRecord,
    standings: Mapping[int, Standing],
    rules: AnyRules,
    conditions: Conditions | None = None,
) -> tuple[Forecast, list[Change]]:
    """The engine wants small keys, so it is given each player's and each party's place instead."""
    parties: dict[object, int] = defaultdict(lambda: len(parties) + 1)
    humans = tuple(
        human._replace(player=n, party=None if human.party is None else parties[human.party])
        for n, human in enumerate(match.humans)
    )
    pool = model_of(rules).pool_for(match.mode)
    before = {n: {pool: standings[human.player]} for n, human in enumerate(match.humans)}
    engine = Engine(rules, SameOrigins(rules), resume_from=before)
    engine.conditions = conditions or engine.conditions
    rated = engine.play(Batch.of([match._replace(humans=humans, voided=False)], rated_modes={match.mode}))
    changes = zip(changes_in(rated.terms), match.humans, strict=True)
    return Forecast(*rated.forecasts[0].tolist()), [c._replace(player=human.player) for c, human in changes]
