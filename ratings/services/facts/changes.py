"""Keeps a generation in step with the facts, by rating again only the matches that a change reaches.

Everything here runs under `ratings_lock`.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime

from django.db.models import Exists, OuterRef, Q

from elefrac_admin.db.bulk import insert_rows
from ratings.models import Generation, Match, MatchRating, Player, PlayerRating, StaleMark
from ratings.services.facts.reading import RATING_ORDER, read_humans
from ratings.services.ledger.reading import ledger_ends, read_lines
from ratings.services.ledger.snapshots import mark_snapshots_stale, refresh_snapshots_if_quick
from ratings.services.ledger.tail import MOST_MATCHES_TRACED, Backlog, first_changed_origin

# A longer replay would hold the lock for seconds, so it is done as a recalculation.
MOST_MATCHES_IN_PLACE = 2000


@dataclass
class Touched:
    """What a change of facts may have affected."""

    since: datetime | None = None
    players: set[int] = field(default_factory=set)
    matches: list[int] = field(default_factory=list)
    took_back_a_result: bool = False

    def reach_back_to(self, moment: datetime | None) -> None:
        self.since = min(filter(None, [self.since, moment]), default=None)


def mark_stale(touched: Touched) -> None:
    """Leaves the work for `catching_up.catch_up`, or for the recalculation under way."""
    if touched.since or touched.players:
        Generation.note_a_change(rewrite=True)
    _mark(touched, Generation.objects.exclude(state=Generation.State.RETIRED))


def rate_at_once(touched: Touched) -> bool:
    """Takes in new players, or one new match, unless that changes what is already rated.

    Returns false if it left a replay to be done.
    """
    if not (touched.matches or touched.players):
        return True
    live = Generation.live()
    simple = len(touched.matches) <= 1 and not touched.took_back_a_result
    humans = {player for _, players in read_humans(touched.matches[:1]) for player in players}
    if (
        not simple
        # Its stored lines may be of players whom it no longer lists.
        or live.stale_marks.filter(match_key__in=touched.matches).exists()
        or _has_later_lines(live, touched.matches, humans)
        or first_changed_origin(live, touched.players)
    ):
        mark_stale(touched)
        return False
    Generation.note_a_change()
    _mark(touched, Generation.objects.filter(state=Generation.State.BUILDING))
    Backlog(live, touched.matches, touched.matches, humans | touched.players, touched.players).clear()
    if touched.since:
        mark_snapshots_stale(live, touched.since.astimezone(UTC).date())
    return True


def backlog_of(generation: Generation, touched: Touched) -> Backlog | None:
    """`None` if too much has been played since to trace the change."""
    return Backlog.trace(generation, touched.since, touched.matches, touched.players)


def take_in_marks(generation: Generation, at_most: int) -> int | None:
    """Returns how many matches were replayed. If that would be over `at_most`, does nothing."""
    if not (marks := list(generation.stale_marks.values_list("since", "match_key", "player"))):
        return 0
    times, matches, players = (set(column) - {None} for column in zip(*marks, strict=True))
    backlog = backlog_of(generation, Touched(min(times, default=None), players, list(matches)))
    if backlog is None or len(backlog.matches) > at_most:
        return None
    backlog.clear()
    generation.stale_marks.all().delete()
    if backlog.since:
        mark_snapshots_stale(generation, backlog.since.astimezone(UTC).date())
        refresh_snapshots_if_quick(generation)
    return len(backlog.matches)


def rate_what_comes_last(generation: Generation) -> None:
    """Rates the marked players and matches that the generation lacks, where that needs no replay.

    The generation that it replaces rated those at once, and they should not go missing. Every mark stays.
    """
    marks = generation.stale_marks
    rated = MatchRating.objects.filter(generation=generation, match=OuterRef("pk"))
    lacking = Match.objects.filter(~Exists(rated), pk__in=marks.values("match_key")).order_by(*RATING_ORDER)
    times = dict(lacking.values_list("pk", "played_at")[:MOST_MATCHES_IN_PLACE])
    rosters = read_humans(list(times))
    ends = ledger_ends(generation, {human for _, humans in rosters for human in humans})
    last = {
        match: humans
        for match, humans in rosters
        if all(
            end.rated_at and end.rated_at < times[match] for h in humans for end in ends.get(h, {}).values()
        )
    }
    listed = PlayerRating.objects.filter(generation=generation, player=OuterRef("pk"))
    newcomers = Player.objects.filter(~Exists(listed), pk__in=marks.values("player"))
    players = set(newcomers.values_list("pk", flat=True)).union(*last.values())
    Backlog(generation, list(last), list(last), players, set()).clear()
    if last:
        mark_snapshots_stale(generation, min(map(times.__getitem__, last)).astimezone(UTC).date())


def _mark(touched: Touched, generations: Iterable[Generation]) -> None:
    marks: list[tuple[object, ...]] = [(None, None, player) for player in touched.players]
    if touched.since:
        marks.append((touched.since, None, None))
    # A long import only adds matches, and is never traced.
    if touched.took_back_a_result or len(touched.matches) <= MOST_MATCHES_TRACED:
        marks += [(None, match, None) for match in touched.matches]
    rows = [(generation.pk, *mark) for generation in generations for mark in marks]
    insert_rows(StaleMark, ("generation", "since", "match_key", "player"), rows)


def _has_later_lines(generation: Generation, matches: list[int], humans: set[int]) -> bool:
    """Whether any of the humans has already been rated for a match that comes after theirs."""
    for played_at, match_id in Match.objects.filter(pk__in=matches).values_list(*RATING_ORDER):
        times = (
            end.rated_at for by_pool in ledger_ends(generation, humans).values() for end in by_pool.values()
        )
        if (latest := max(filter(None, times), default=None)) == played_at:
            tied = read_lines(generation, Q(played_at=played_at, match__external_id__gt=match_id))
            return any(humans.intersection(lines.terms["player"]) for lines in list(tied))
        return bool(latest and latest > played_at)
    return False
