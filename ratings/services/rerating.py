"""Keeps a generation in step with the facts, by rating again only the end of history.

Everything here runs under `ratings_lock`.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime

from django.db.models import Min, Q, QuerySet
from more_itertools import chunked

from elefrac_admin.db.bulk import in_batches, insert_rows
from ratings.core.replay import Replay
from ratings.models import Generation, Match, RatingHistory, StaleMark
from ratings.services import facts, ledger
from ratings.services.snapshots import mark_snapshots_stale, refresh_snapshots
from ratings.services.standings import INSTANT, last_lines


@dataclass
class Touched:
    """What a change of facts may have affected."""

    since: datetime | None = None
    players: set[int] = field(default_factory=set)
    matches: list[int] = field(default_factory=list)
    took_back_a_result: bool = False

    def reach_back_to(self, moment: datetime | None) -> None:
        self.since = min(filter(None, [self.since, moment]), default=None)


def mark_stale(touched: Touched, generations: Iterable[Generation] | None = None) -> None:
    """Leaves the work for `catching_up.catch_up`, or for the recalculation under way."""
    if touched.since or touched.players:
        Generation.note_a_change()
    if generations is None:
        generations = Generation.objects.exclude(state=Generation.State.RETIRED)
    marks: list[tuple[datetime | None, int | None]] = [(None, player) for player in touched.players]
    if touched.since:
        marks.append((touched.since, None))
    rows = [(generation.pk, *mark) for generation in generations for mark in marks]
    insert_rows(StaleMark, ("generation", "since", "player"), rows)


def rate_at_once(touched: Touched) -> bool:
    """Takes in new players, or one new match, unless that changes what is already rated.

    Returns false if it left a replay to be done.
    """
    live = Generation.live()
    match = Match.objects.filter(pk__in=touched.matches)
    simple = len(touched.matches) <= 1 and not touched.took_back_a_result
    if not simple or _has_later_lines(live, match) or _first_changed_origin(live, touched.players):
        mark_stale(touched)
        return False
    mark_stale(touched, Generation.objects.filter(state=Generation.State.BUILDING))
    _rate_again(live, match, Q(match__in=touched.matches), touched.players)
    if touched.since:
        mark_snapshots_stale(live, touched.since.astimezone(UTC).date())
    return True


class Backlog:
    """What a generation has yet to take in."""

    def __init__(self, generation: Generation) -> None:
        self._generation = generation
        marks = list(generation.stale_marks.values_list("since", "player"))
        self._touched = Touched(players={player for _, player in marks if player})
        self._touched.reach_back_to(min((since for since, _ in marks if since), default=None))
        self._touched.since = since = replay_start(generation, self._touched)
        self.matches = Match.objects.filter(played_at__gte=since) if since else Match.objects.none()

    def clear(self) -> None:
        generation, since = self._generation, self._touched.since
        stale = Q(played_at__gte=since) if since else Q(pk__in=[])
        _rate_again(generation, self.matches, stale, self._touched.players)
        generation.stale_marks.all().delete()
        if since:
            mark_snapshots_stale(generation, since.astimezone(UTC).date())
            refresh_snapshots(generation)


def replay_start(generation: Generation, touched: Touched) -> datetime | None:
    return min(
        filter(None, [touched.since, _first_changed_origin(generation, touched.players)]), default=None
    )


def resumed_replay(generation: Generation, players: set[int], before: datetime | None = None) -> Replay:
    """Ready to carry on from the players' ledgers, or from the part of them before a moment."""
    resumed = last_lines(generation, players, before - INSTANT if before else None)
    origins = facts.read_origins(generation.rules, generation.cutover, players - resumed.keys())
    return Replay(generation.rules, origins, generation.cutover, resumed, facts.read_adjustments())


def _rate_again(generation: Generation, matches: QuerySet[Match], stale: Q, also: Collection[int]) -> None:
    """Erases the `stale` rows, then rates `matches` on from what is left of each ledger."""
    had_lines = RatingHistory.objects.filter(stale, generation=generation).values_list("player", flat=True)
    players = {*also, *had_lines, *facts.players_in(matches)}
    ledger.erase_outcomes(generation, stale)

    replay = resumed_replay(generation, players)
    for outcomes in chunked(map(replay.play, facts.read_matches(matches)), facts.MATCHES_PER_READ):
        ledger.write_outcomes(generation, outcomes)
    ledger.write_player_ratings(
        generation, replay, players, ledger.stored_origins(generation, replay.resumed)
    )


def _has_later_lines(generation: Generation, matches: QuerySet[Match]) -> bool:
    """Whether anyone in the match has already been rated for one that comes after it."""
    for match in matches:
        later = Match.objects.filter(facts.after(match.played_at, match.external_id))
        lines = RatingHistory.objects.filter(
            generation=generation, player__in=match.participants.values("player")
        )
        tied = Q(played_at=match.played_at) & Q(match__in=later)
        if lines.filter(Q(played_at__gt=match.played_at) | tied, played_at__gte=match.played_at).exists():
            return True
    return False


def _first_changed_origin(generation: Generation, players: Collection[int]) -> datetime | None:
    """When the first ledger begins whose start a new level report has changed."""
    first_lines: dict[int, datetime] = {}
    for batch in in_batches(players):
        lines = RatingHistory.objects.filter(generation=generation, player__in=batch, number=1)
        first_lines |= lines.values_list("player").annotate(Min("played_at"))
    if not first_lines:
        return None
    stored = ledger.stored_origins(generation, first_lines)
    origins = facts.read_origins(generation.rules, generation.cutover, first_lines)
    return min(
        (at for player, at in first_lines.items() if origins.of(player, at) != stored[player]), default=None
    )
