"""The one way in which a replay reads what is stored."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce

from elefrac_admin.db.bulk import in_batches
from ratings.core.adjustments import Adjustment, Adjustments
from ratings.core.rating_models import AnyRules
from ratings.core.records import Appearance, LevelReport, MatchRecord
from ratings.core.seeding import Origins, SameOrigins
from ratings.core.team_skill import TeamSkillRules
from ratings.models import Correction, Levels, Match, Participant, Player

MATCHES_PER_READ = 500
# Beyond this many players, reading everyone's past is quicker than picking theirs out.
FEW_PLAYERS = 2000
PERSON = Coalesce("player__merged_into", "player")


def read_matches(matches: QuerySet[Match]) -> Iterator[MatchRecord]:
    """In rating order. No cursor stays open, so the caller may write between matches."""
    ordered = matches.order_by("played_at", "external_id")
    fields = ("pk", "external_id", "played_at", "mode", "winner", "pvp_stats", "voided")
    remaining = ordered
    while batch := list(remaining.values_list(*fields)[:MATCHES_PER_READ]):
        humans, with_bots = _rosters([row[0] for row in batch])
        for key, match_id, played_at, mode, winner, pvp_stats, voided in batch:
            roster = tuple(humans[key])
            yield MatchRecord(
                key, match_id, played_at, mode, winner, roster, key in with_bots, pvp_stats, voided
            )
        if len(batch) < MATCHES_PER_READ:
            return
        remaining = ordered.filter(after(played_at, match_id))


def after(played_at: datetime, match_id: str) -> Q:
    """The matches that are rated later than this one."""
    return Q(played_at__gte=played_at) & (Q(played_at__gt=played_at) | Q(external_id__gt=match_id))


def read_origins(
    rules: AnyRules,
    cutover: datetime | None,
    players: Collection[int] | None = None,
    as_of: datetime | None = None,
) -> Origins:
    """Good for `players`, or for everyone. With `as_of`, later matches feed no seed."""
    if isinstance(rules, TeamSkillRules):
        return SameOrigins(rules)
    few = players if players is not None and len(players) <= FEW_PLAYERS else None
    earlier = Match.objects.filter(played_at__lt=cutover) if cutover else Match.objects.none()
    if as_of is not None:
        earlier = earlier.filter(played_at__lte=as_of)
    if few is not None:
        earlier = earlier.filter(pk__in=Participant.objects.filter(player__in=few).values("match"))
    return Origins(rules, read_levels(few), cutover, read_matches(earlier))


def read_levels(players: Collection[int] | None = None) -> dict[int, list[LevelReport]]:
    """Oldest first."""
    levels = Levels.objects.all()
    if players is not None:
        levels = levels.filter(
            player__in=Player.objects.filter(Q(pk__in=players) | Q(merged_into__in=players))
        )
    reports = defaultdict(list)
    for player, *report in levels.values_list(PERSON, *LevelReport._fields):
        reports[player].append(LevelReport(*report))
    for history in reports.values():
        history.sort(key=lambda report: (report.at, report.mage_rank or 0, report.class_mastery or 0))
    return reports


def read_adjustments() -> Adjustments:
    made: Any = Correction.objects.in_force(Correction.Kind.ADJUST).values_list(PERSON, "since", "points")
    return Adjustments(Adjustment(*row) for row in made)


def players_in(matches: QuerySet[Match]) -> set[int]:
    appearances = Participant.objects.filter(match__in=matches, player__isnull=False)
    return set(appearances.values_list("player", flat=True).distinct())


def _rosters(matches: list[int]) -> tuple[dict[int, list[Appearance]], set[int]]:
    humans: dict[int, list[Appearance]] = defaultdict(list)
    with_bots = set()
    for batch in in_batches(matches):
        lines: Any = (
            Participant.objects.filter(match__in=batch)
            .order_by("pk")
            .values_list("match", *Appearance._fields)
        )
        for match, player, *line in lines:
            if player is None:
                with_bots.add(match)
            else:
                humans[match].append(Appearance(player, *line))
    return humans, with_bots
