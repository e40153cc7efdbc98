"""The one way in which a replay reads what is stored."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import pairwise
from typing import Any

import numpy as np
from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce
from more_itertools import chunked

from elefrac_admin.db.bulk import read_floats
from ratings.core.adjustments import Adjustment, Adjustments
from ratings.core.batches import MATCH, NO_WINNER, SEAT, Batch
from ratings.core.ledger import Array, microseconds
from ratings.core.rating_models import AnyRules
from ratings.core.records import Appearance, LevelReport, MatchRecord
from ratings.core.seeding import Origins, SameOrigins
from ratings.core.team_skill import TeamSkillRules
from ratings.models import Correction, Levels, Match, Participant, Player

MATCHES_PER_READ, MATCHES_PER_BATCH = 500, 10_000
RATING_ORDER = ("played_at", "external_id")
# Beyond this many players, reading everyone's past is quicker than picking theirs out.
FEW_PLAYERS = 2000
PERSON = Coalesce("player__merged_into", "player")
_SEAT_FIELDS = ("player", "team", "party", "left", "exiles", "assists", "times_exiled", "damage")


def read_matches(matches: QuerySet[Match]) -> Iterator[MatchRecord]:
    """In rating order. No cursor stays open, so the caller may write between matches."""
    for page in _pages(matches, MATCHES_PER_READ):
        humans, with_bots = _rosters([row[0] for row in page])
        for key, match_id, played_at, mode, winner, pvp_stats, voided in page:
            roster = tuple(humans[key])
            yield MatchRecord(
                key, match_id, played_at, mode, winner, roster, key in with_bots, pvp_stats, voided
            )


def read_keyed(keys: Iterable[int]) -> Iterator[MatchRecord]:
    """In rating order, if the keys are."""
    for batch in chunked(keys, MATCHES_PER_READ):
        yield from read_matches(Match.objects.filter(pk__among=batch))


def read_batches(matches: QuerySet[Match]) -> Iterator[Batch]:
    """The same facts as `read_matches`, as arrays."""
    for page in _pages(matches, MATCHES_PER_BATCH):
        keys, match_ids, times, modes, winners, pvp_stats, voided = zip(*page, strict=True)
        owner, (player, team, party, left, *stats) = _scoreboards(np.array(keys), _SEAT_FIELDS)
        human = ~np.isnan(player)
        seats, listed = np.zeros(human.sum(), SEAT), np.zeros(len(page), MATCH)
        seats["player"], seats["left"], seats["stats"] = (
            player[human],
            left[human],
            np.transpose(stats)[human],
        )
        seats["team"], seats["party"] = np.nan_to_num(team[human]), np.nan_to_num(party[human])
        listed["key"], listed["at"], listed["mode"] = keys, list(map(microseconds, times)), modes
        listed["winner"] = [NO_WINNER if winner is None else winner for winner in winners]
        listed["fair_stats"], listed["voided"] = pvp_stats, voided
        listed["fair_stats"][owner[~human]] = False
        listed["humans"] = np.bincount(owner[human], minlength=len(page))
        yield Batch(match_ids, times, listed, seats)


def read_humans(matches: Sequence[int]) -> list[tuple[int, list[int]]]:
    """Each match's key, with those of its humans."""
    if not matches:
        return []
    owner, (player,) = _scoreboards(np.array(matches), ["player"])
    human = ~np.isnan(player)
    players, bounds = (
        player[human].astype(int).tolist(),
        np.searchsorted(owner[human], range(len(matches) + 1)),
    )
    return [(key, players[start:end]) for key, (start, end) in zip(matches, pairwise(bounds), strict=True)]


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
    lines: Any = Participant.objects.filter(match__among=matches).order_by("match_id", "pk")
    for match, player, *line in lines.values_list("match", *Appearance._fields):
        if player is None:
            with_bots.add(match)
        else:
            humans[match].append(Appearance(player, *line))
    return humans, with_bots


def _pages(matches: QuerySet[Match], size: int) -> Iterator[list[Any]]:
    fields = ("pk", "external_id", "played_at", "mode", "winner", "pvp_stats", "voided")
    remaining = ordered = matches.order_by(*RATING_ORDER).values_list(*fields)
    while page := list(remaining[:size]):
        yield page
        if len(page) < size:
            return
        remaining = ordered.filter(after(page[-1][2], page[-1][1]))


def _scoreboards(keys: Array, fields: Sequence[str]) -> tuple[Array, Array]:
    """For each line of these matches in turn, its match's place among them, and these fields."""
    low, high = int(keys.min()), int(keys.max())
    # Keys mostly follow time, and one range is far quicker to read than a list.
    dense = high - low <= 2 * len(keys)
    chosen = Q(match__gte=low, match__lte=high) if dense else Q(match__among=keys.tolist())
    columns = read_floats(Participant.objects.filter(chosen), "id", "match", *fields)
    by_key = keys.argsort()
    owner = by_key[np.searchsorted(keys, columns[1], sorter=by_key)]
    wanted = np.flatnonzero(keys[owner] == columns[1])
    order = wanted[np.lexsort((columns[0, wanted], owner[wanted]))]
    return owner[order], columns[2:, order]
