"""Notes a change of facts, so that the ratings follow it even after a crash. Hold `ratings_lock`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from django.db.models import Min, QuerySet

from elefrac_admin.db.bulk import insert_rows
from ratings.ledger.signals import matches_changed
from ratings.models import Generation, Match, Participant, StaleMark

# After a change that is further back than this, all history is rated again.
MOST_MATCHES_TRACED = 10_000


@dataclass
class Touched:
    """What a change of facts may have affected."""

    since: datetime | None = None
    players: set[int] = field(default_factory=set)
    matches: list[int] = field(default_factory=list)
    # Those of the matches that came or went whole.
    added: set[int] = field(default_factory=set)
    took_back_a_result: bool = False

    def reach_back_to(self, moment: datetime | None) -> None:
        self.since = min(filter(None, [self.since, moment]), default=None)

    def reach_players_of(self, matches: QuerySet[Match]) -> None:
        """Adds everyone who is in these matches now, and reaches back to the first match."""
        appearances = Participant.objects.filter(match__in=matches, player__isnull=False)
        self.players.update(appearances.values_list("player", flat=True).distinct())
        self.reach_back_to(matches.aggregate(first=Min("played_at"))["first"])


def mark_stale(touched: Touched) -> None:
    """Leaves the work for `rate_waiting_changes`, and for any recalculation under way."""
    if touched.since or touched.players:
        Generation.note_a_change(rewrite=True)
    leave_marks(touched, Generation.objects.exclude(state=Generation.State.RETIRED))


def leave_marks(touched: Touched, generations: Iterable[Generation]) -> None:
    marks: list[tuple[object, ...]] = [(touched.since, None, None)] if touched.since else []
    # So many new matches are never traced, so they and their players need no mark each.
    if len(touched.added) > MOST_MATCHES_TRACED:
        marks += [(None, match, None) for match in touched.matches if match not in touched.added]
    else:
        marks += [(None, match, None) for match in touched.matches]
        marks += [(None, None, player) for player in touched.players]
    rows = [(generation.pk, *mark) for generation in generations for mark in marks]
    insert_rows(StaleMark, ("generation", "since", "match_key", "player"), rows)
    if touched.matches:
        matches_changed.send(Match, match_ids=_ids_of(touched.matches))


def _ids_of(matches: list[int]) -> Iterator[str]:
    """It reads nothing unless a receiver asks."""
    yield from Match.with_hidden.filter(pk__among=matches).values_list("external_id", flat=True)


def marked_changes(generation: Generation) -> Touched | None:
    marks = list(generation.stale_marks.values_list("since", "match_key", "player"))
    if not marks:
        return None
    times, matches, players = (set(column) - {None} for column in zip(*marks, strict=True))
    return Touched(min(times, default=None), players, list(matches))
