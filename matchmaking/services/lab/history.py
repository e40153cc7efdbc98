"""The matches that the lab works on."""

import hashlib
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from django.db.models import Max, QuerySet
from more_itertools import consume

from ratings.core.eligibility import why_unrated
from ratings.core.records import MatchRecord
from ratings.models import Match
from ratings.services.facts.reading import read_batches, read_matches


class History(NamedTuple):
    """The matches up to the key `last_match`, so that results which arrive meanwhile reach no rule set."""

    cutover: datetime | None
    last_match: int

    @classmethod
    def so_far(cls, cutover: datetime | None = None) -> "History":
        return cls(cutover, Match.objects.aggregate(last=Max("pk"))["last"] or 0)

    def matches(self) -> Iterator[MatchRecord]:
        return read_matches(self._stored())

    def is_rateable(self, match: MatchRecord) -> bool:
        return why_unrated(match, self.cutover) is None

    def rateable(self) -> Iterator[MatchRecord]:
        return filter(self.is_rateable, self.matches())

    def count_rateable(self) -> int:
        batches = read_batches(self._stored())
        return sum(int((batch.why_unrated(self.cutover) == "").sum()) for batch in batches)

    def digest(self) -> str:
        digest = Digest(self.count_rateable())
        consume(map(digest.add, self.matches()))
        return str(digest)

    def _stored(self) -> QuerySet[Match]:
        return Match.objects.filter(pk__lte=self.last_match)


class Digest:
    """Equal for two readings of history with no correction between them."""

    def __init__(self, rateable: int) -> None:
        self._hash = hashlib.sha256(str(rateable).encode())

    def add(self, match: MatchRecord) -> None:
        self._hash.update(repr(match).encode())

    def __str__(self) -> str:
        return self._hash.hexdigest()
