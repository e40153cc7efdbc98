"""All of history under any rules, in memory."""

from collections.abc import Iterator, Mapping
from datetime import datetime

from django.db.models import QuerySet
from more_itertools import chunked

from elefrac_admin.jobs.reporting import Progress
from ratings.core.adjustments import Adjustments
from ratings.core.batches import RatedBatch
from ratings.core.rating_models import AnyRules
from ratings.core.records import MatchRecord
from ratings.core.replay import Replay
from ratings.core.rules import Rules
from ratings.core.seeding import Origins
from ratings.models import Match
from ratings.services.facts.reading import (
    MATCHES_PER_READ,
    read_adjustments,
    read_batches,
    read_matches,
    read_origins,
)

# A shorter history is done in plain Python before numba has loaded.
COMPILE_FROM = 5000


class FullReplay:
    """Go through `batches`, then ask `replay` for the ratings.

    A preview passes the origins, adjustments and matches to use `instead` of those stored.
    """

    def __init__(
        self,
        rules: AnyRules,
        cutover: datetime | None,
        origins: Origins | None = None,
        adjustments: Adjustments | None = None,
        instead: Mapping[int, MatchRecord] | None = None,
        matches: QuerySet[Match] | None = None,
    ) -> None:
        self._matches = Match.objects.all() if matches is None else matches
        self._rules, self.cutover, self._instead = rules, cutover, instead or {}
        self._origins = origins or read_origins(rules, cutover)
        self.adjustments = adjustments or read_adjustments()
        self.replay = Replay(rules, self._origins, cutover, adjustments=self.adjustments)
        self.matches = self.rated = 0
        self.last_played: dict[int, datetime] = {}

    def batches(self, progress: Progress) -> Iterator[RatedBatch]:
        expected = Match.objects.count()
        progress("Replaying matches", 0, expected)
        compiles = isinstance(self._rules, Rules) and expected >= COMPILE_FROM
        for rated in self._compiled() if compiles else self._plain():
            self.matches += len(rated.unrated)
            self.rated += int(rated.is_rated.sum())
            self.last_played |= rated.batch.last_played()
            yield rated
            progress("Replaying matches", self.matches, max(expected, self.matches))

    def _plain(self) -> Iterator[RatedBatch]:
        matches = (self._instead.get(match.key, match) for match in read_matches(self._matches))
        return map(RatedBatch.of, chunked(map(self.replay.play, matches), MATCHES_PER_READ))

    def _compiled(self) -> Iterator[RatedBatch]:
        from ratings.core.compiled import CompiledReplay  # here, to keep numba out of every other process

        compiled = CompiledReplay(Rules._make(self._rules), self._origins, self.cutover, self.adjustments)
        for batch in read_batches(self._matches):
            batch.alter(self._instead)
            yield compiled.play(batch)
        self.replay = compiled.finish()
