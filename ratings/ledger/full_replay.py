"""All of history under any rules, in memory."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime

from django.db.models import QuerySet

from elefrac_admin.jobs.reporting import Progress
from ratings.core.adjustments import Adjustments
from ratings.core.batches import Batch, RatedBatch
from ratings.core.catalogue import AnyRules
from ratings.core.credits import NO_CREDITS, Credits
from ratings.core.engine import Engine
from ratings.core.loops import is_worth_compiling
from ratings.core.seeding import Origins
from ratings.ledger.facts import read_adjustments, read_batches, read_origins
from ratings.models import Match


class FullReplay:
    """Go through `batches`, then ask `engine` for the ratings.

    A preview passes its own origins and adjustments, or the modes to treat `as_if_rated`. Whoever reads
    the win chances passes the rule set's `credits`.
    """

    def __init__(
        self,
        rules: AnyRules,
        cutover: datetime | None,
        origins: Origins | None = None,
        adjustments: Adjustments | None = None,
        as_if_rated: Mapping[str, bool] | None = None,
        *,
        credits: Credits = NO_CREDITS,
    ) -> None:
        self.cutover, self._as_if_rated, self._expected = cutover, as_if_rated, Match.objects.count()
        self.is_compiled = is_worth_compiling(self._expected)
        origins = origins or read_origins(rules, cutover, as_if_rated=as_if_rated)
        adjustments = adjustments or read_adjustments(rules)
        self.engine = Engine(rules, origins, cutover, adjustments, compiled=self.is_compiled, credits=credits)
        self.matches = self.rated = 0
        self.last_played: dict[int, datetime] = {}

    def batches(
        self, progress: Progress, matches: QuerySet[Match] | None = None, *, in_detail: bool = False
    ) -> Iterator[RatedBatch]:
        matches = Match.objects.all() if matches is None else matches
        return self.play(read_batches(matches, in_detail=in_detail, as_if_rated=self._as_if_rated), progress)

    def play(self, history: Iterable[Batch], progress: Progress) -> Iterator[RatedBatch]:
        progress("Replaying matches", 0, self._expected)
        for batch in history:
            rated = self.engine.play(batch)
            self.matches += len(rated.unrated)
            self.rated += int(rated.is_rated.sum())
            self.last_played |= batch.last_played()
            yield rated
            progress("Replaying matches", self.matches, max(self._expected, self.matches))
