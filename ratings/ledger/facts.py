"""The one way in which a replay reads what is stored."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import pairwise
from typing import Any

import numpy as np
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce
from more_itertools import chunked

from elefrac_admin.db.columns import read_columns
from elefrac_admin.db.prepared import prepared
from ratings.core.adjustments import Adjustment, Adjustments, Carry
from ratings.core.batches import MATCH, MATCHES_PER_BATCH, NO_WINNER, SEAT, STATS, Batch, map_number
from ratings.core.catalogue import AnyRules, model_of
from ratings.core.conditions import FACTS, MATCHES_NEEDED
from ratings.core.ledger import Array, microseconds
from ratings.core.records import TEAM_MODES, LevelReport, MatchRecord, Mode
from ratings.core.seeding import Origins, origins_for
from ratings.models import CarriedRating, Correction, Levels, Match, Participant, Player, rated_modes

RATING_ORDER = ("played_at", "external_id")
# Beyond this many players, reading everyone's past is quicker than picking theirs out.
FEW_PLAYERS = 2000
PERSON = Coalesce("player__merged_into", "player")
_MATCH_FIELDS = (
    "pk",
    "external_id",
    "played_at",
    "mode",
    "winner",
    "pvp_stats",
    "voided",
    "team_1_score",
    "team_2_score",
    "map",
    "winners_first",
)
_RATED_FIELDS = ("player", "team", "party", "left", "joined_late", *STATS, "score")
_KEPT_AS_NAN = (*STATS, "score")


def read_batches(
    matches: QuerySet[Match], *, in_detail: bool = False, as_if_rated: Mapping[str, bool] | None = None
) -> Iterator[Batch]:
    """Reads in rating order. No cursor stays open, so the caller may write between batches.

    Rating needs no placement or class, so those are read only `in_detail`. A preview passes the modes
    that it would have rated or unrated.
    """
    remaining = ordered = matches.order_by(*RATING_ORDER).values_list(*_MATCH_FIELDS)
    while page := list(remaining[:MATCHES_PER_BATCH]):
        batch = _batch_of(page, in_detail, as_if_rated or {})
        yield batch
        if len(page) < MATCHES_PER_BATCH:
            return
        remaining = ordered.filter(after(batch.times[-1], batch.match_ids[-1]))


def read_keyed(keys: Iterable[int], *, in_detail: bool = False) -> Iterator[Batch]:
    """The matches come in rating order, if the keys do."""
    for some in chunked(keys, MATCHES_PER_BATCH):
        yield from read_batches(Match.objects.filter(pk__among=some), in_detail=in_detail)


def read_records(matches: QuerySet[Match]) -> Iterator[MatchRecord]:
    return (record for batch in read_batches(matches, in_detail=True) for record in batch.records())


def read_humans(matches: Sequence[int]) -> list[tuple[int, list[int]]]:
    """Returns each match's key, with those of its humans."""
    if not matches:
        return []
    owner, lines = _scoreboards(np.array(matches), ["player"])
    is_human = ~np.isnan(lines["player"])
    players = lines["player"][is_human].astype(int).tolist()
    bounds = np.searchsorted(owner[is_human], range(len(matches) + 1))
    return [(key, players[start:end]) for key, (start, end) in zip(matches, pairwise(bounds), strict=True)]


def after(played_at: datetime, match_id: str) -> Q:
    """The matches that are rated later than this one."""
    return Q(played_at__gte=played_at) & (Q(played_at__gt=played_at) | Q(external_id__gt=match_id))


def read_earlier_facts(mode: str, played_at: datetime, match_id: str) -> Array:
    """Returns all that `Conditions` needs of a mode's matches before this one, oldest first."""
    earlier = Q(played_at__lte=played_at) & (Q(played_at__lt=played_at) | Q(external_id__lt=match_id))
    matches = Match.objects.filter(earlier, mode=mode, winner__isnull=False, voided=False)
    rows = (
        matches.order_by(*RATING_ORDER)
        .reverse()
        .values_list("winner", "map", F("team_1_score") - F("team_2_score"), "winners_first")
    )
    facts = [(winner, map_number(name), *rest) for winner, name, *rest in rows[:MATCHES_NEEDED]]
    return np.array(facts, FACTS)[::-1]


def read_origins(
    rules: AnyRules,
    cutover: datetime | None,
    players: Collection[int] | None = None,
    as_of: datetime | None = None,
    as_if_rated: Mapping[str, bool] | None = None,
) -> Origins:
    """Reads the origins of `players`, or of everyone. With `as_of`, later matches feed no seed."""
    if not model_of(rules).has_seeds or (players is not None and not players):
        return origins_for(rules, {}, cutover)
    few = players if players is not None and len(players) <= FEW_PLAYERS else None
    earlier = Match.objects.filter(played_at__lt=cutover) if cutover else Match.objects.none()
    if as_of is not None:
        earlier = earlier.filter(played_at__lte=as_of)
    if few is not None:
        earlier = earlier.filter(pk__in=Participant.objects.filter(player__among=few).values("match"))
    origins = origins_for(rules, read_levels(few), cutover)
    for batch in read_batches(earlier, in_detail=True, as_if_rated=as_if_rated):
        origins.weigh(batch)
    return origins


def read_levels(players: Collection[int] | None = None) -> dict[int, list[LevelReport]]:
    """Each player's reports come oldest first."""
    levels = Levels.objects.all()
    if players is not None:
        levels = levels.filter(player__in=_accounts_of(players))
    reports = defaultdict(list)
    for player, *report in levels.values_list(PERSON, *LevelReport._fields):
        reports[player].append(LevelReport(*report))
    for history in reports.values():
        history.sort(key=lambda report: (report.at, report.mage_rank or 0, report.class_mastery or 0))
    return reports


def read_adjustments(rules: AnyRules, players: Collection[int] | None = None) -> Adjustments:
    """Reads the adjustments of `players` at least, or of everyone."""
    made = _adjustments_and_carries()
    by_hand = [Adjustment(*row) for kind, *row in made if kind == Correction.Kind.ADJUST]
    if len(by_hand) == len(made):
        return Adjustments(by_hand)
    return Adjustments(by_hand, model_of(rules).carries(read_carried(players)))


def read_carried(players: Collection[int] | None = None) -> list[Carry]:
    carried: Any = CarriedRating.objects.in_force()
    if players is not None:
        carried = carried.filter(player__in=_accounts_of(players))
    rows = carried.values_list(PERSON, "at", "rating", "rd")
    return [Carry(player, at, rating, np.inf if rd is None else rd) for player, at, rating, rd in rows]


def _accounts_of(people: Collection[int]) -> QuerySet[Player]:
    return Player.objects.filter(Q(pk__among=people) | Q(merged_into__among=people))


@prepared
def _adjustments_and_carries() -> QuerySet[Correction, Any]:
    in_force = Correction.objects.in_force(Correction.Kind.ADJUST, Correction.Kind.CARRY)
    return in_force.values_list("kind", PERSON, "since", "points")


def _batch_of(page: list[Any], in_detail: bool, as_if_rated: Mapping[str, bool]) -> Batch:
    keys, ids, times, modes, winners, pvp_stats, voided, *details = zip(*page, strict=True)
    scores_1, scores_2, maps, winners_first = details
    fields = (*_RATED_FIELDS, "placement", "player_class") if in_detail else _RATED_FIELDS
    owner, lines = _scoreboards(np.array(keys), fields)
    is_human = ~np.isnan(lines["player"])
    classes = lines.pop("player_class")[is_human] if in_detail else None
    seats = np.zeros(is_human.sum(), SEAT)
    for name, column in lines.items():
        seats[name] = column[is_human] if name in _KEPT_AS_NAN else np.nan_to_num(column[is_human])

    facts = np.zeros(len(page), MATCH)
    facts["key"], facts["at"], facts["mode"] = keys, list(map(microseconds, times)), modes
    facts["winner"] = [NO_WINNER if winner is None else winner for winner in winners]
    facts["humans"] = np.bincount(owner[is_human], minlength=len(page))
    rated = TEAM_MODES if set(modes) <= set(Mode) else rated_modes()
    facts["rated_mode"] = [as_if_rated.get(mode, mode in rated) for mode in modes]
    facts["pvp_stats"], facts["voided"], facts["winners_first"] = pvp_stats, voided, winners_first
    facts["team_1_score"], facts["team_2_score"], facts["margin"] = scores_1, scores_2, np.nan
    facts["map"] = list(map(map_number, maps))
    facts["had_bots"][owner[~is_human]] = True
    facts["fair_stats"] = facts["pvp_stats"] & ~facts["had_bots"]
    return Batch(ids, times, facts, seats, classes)


def _scoreboards(keys: Array, fields: Sequence[str]) -> tuple[Array, dict[str, Array]]:
    """Gives, for each line of these matches in turn, its match's place among them, and these fields."""
    # Keys mostly follow time, and a range is quicker than a list, even if it holds other matches too.
    low, high = int(keys.min()), int(keys.max())
    which = (
        Q(match__gte=low, match__lte=high) if high - low <= 2 * len(keys) else Q(match__among=keys.tolist())
    )
    match, line_key, *columns = read_columns(Participant.objects.filter(which), "match", "id", *fields)
    by_key = keys.argsort()
    owner = by_key[np.searchsorted(keys, match, sorter=by_key)]
    wanted = np.flatnonzero(keys[owner] == match)
    order = wanted[np.lexsort((line_key[wanted], owner[wanted]))]
    return owner[order], {name: column[order] for name, column in zip(fields, columns, strict=True)}
