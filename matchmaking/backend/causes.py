"""Finds what would explain a backend's ratings in the match where they part from ours.

The match is rated again with one term left out or changed. A change is named only if it then gives the
backend's rating for every player of the match.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from enum import StrEnum
from math import inf
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Q

from ratings.core.engine import Engine
from ratings.core.ledger import LINE, changes_in, rewound
from ratings.core.records import Change
from ratings.core.rules import PUBLISHED, Rules
from ratings.ledger.facts import read_adjustments, read_keyed, read_origins
from ratings.ledger.reading import ledger_ends, read_lines
from ratings.matches.voids import in_range_of
from ratings.models import Correction, Generation, IsLive, Match, Participant, RatingHistory
from ratings.players.identities import with_aliases

TOLERANCE = 0.5
Kind = Correction.Kind


class Reported(NamedTuple):
    """One player's two ratings after one match."""

    match: int
    ours: float
    theirs: float

    @property
    def lead(self) -> float:
        return self.theirs - self.ours


class Cause(StrEnum):
    NO_BONUS = "no_bonus"
    NO_WEIGHT = "no_weight"
    NO_BONUS_OR_WEIGHT = "no_bonus_or_weight"
    UNWEIGHTED_BONUS = "unweighted_bonus"
    NO_CATCH_UP = "no_catch_up"
    NO_CHANGE = "no_change"
    UNCAPPED_BONUS = "uncapped_bonus"
    EXPECTATION = "expectation"
    LEAVERS = "leavers"
    NO_RD_GROWTH = "no_rd_growth"
    NO_RD_FLOOR = "no_rd_floor"
    NO_START_BONUS = "no_start_bonus"
    OTHER_CENTRE = "other_centre"
    ROUNDING = "rounding"
    OUR_RULES = "our_rules"
    EARLIER_CORRECTION = "earlier_correction"
    CORRECTION = "correction"
    UNRATED_HERE = "unrated_here"
    EARLIER = "earlier"
    UNKNOWN = "unknown"

    @property
    def sentence(self) -> str:
        return _SENTENCES[self]


_SENTENCES = {
    Cause.NO_BONUS: "Your backend seems to leave out the performance bonus.",
    Cause.NO_WEIGHT: "Your backend seems to leave out the weight for uneven sides.",
    Cause.NO_BONUS_OR_WEIGHT: "Your backend seems to leave out both the bonus and the uneven weight.",
    Cause.UNWEIGHTED_BONUS: "Your backend seems to apply the uneven weight to the result, not the bonus.",
    Cause.NO_CATCH_UP: "Your backend seems to leave out a newcomer's catch-up.",
    Cause.NO_CHANGE: "Your backend did not rate this match, or sent the ratings from before it.",
    Cause.UNCAPPED_BONUS: "Your backend seems to put no cap on the performance bonus.",
    Cause.EXPECTATION: "The expected score differs: one of us uses the player's rating, one their side's.",
    Cause.LEAVERS: "Leavers are treated differently: one of us gives them a loss, whatever their side did.",
    Cause.NO_RD_GROWTH: "Your backend seems not to let the RD grow with time away.",
    Cause.NO_RD_FLOOR: "Your backend seems to have no lowest RD.",
    Cause.NO_START_BONUS: "Your backend seems to start everyone at one rating, whatever their levels.",
    Cause.OTHER_CENTRE: "Everyone here differs by the same amount, as if your ratings had another centre.",
    Cause.OUR_RULES: "No term explains it, but this site has changed its rules from the published ones, or "
    "has a cutover. That is the likely cause, unless your backend has done the same.",
    Cause.EARLIER_CORRECTION: "No term explains it, and this is the first rating that was sent for a player "
    "here. We have corrected earlier history, which is a likely cause.",
    Cause.ROUNDING: "Your backend seems to round the ratings that it stores, and that has added up.",
    Cause.CORRECTION: "One of our own corrections is the cause. Your backend does not know of it.",
    Cause.UNRATED_HERE: "Your backend rated an earlier match of these players that we leave unrated.",
    Cause.EARLIER: "No term explains it, and this is the first rating that was sent for a player here. "
    "Their rating probably differed going in: from other levels, or from matches that only one of us has.",
    Cause.UNKNOWN: "No single term explains it. Your backend may have other constants or RDs, or a match "
    "that we lack, or it may have rated the matches in another order.",
}

# Each gives a line's change as a backend with that difference would make it.
_OTHER_SUMS: dict[Cause, Callable[[Change], float]] = {
    Cause.NO_BONUS: lambda line: line.weight * line.for_result + line.catch_up,
    Cause.NO_WEIGHT: lambda line: line.for_result + line.bonus + line.catch_up,
    Cause.NO_BONUS_OR_WEIGHT: lambda line: line.for_result + line.catch_up,
    Cause.UNWEIGHTED_BONUS: lambda line: line.weight * line.for_result + line.bonus + line.catch_up,
    Cause.NO_CATCH_UP: lambda line: line.change - line.catch_up,
    Cause.NO_CHANGE: lambda line: 0.0,
}


def cause_of(
    live: Generation, history: RatingHistory, now: Mapping[int, Reported], before: Mapping[int, Reported]
) -> tuple[Cause, int | None]:
    """`before` has each player's last compared match. A correction's key comes with `Cause.CORRECTION`."""
    leads = {player: before[player].lead if player in before else 0.0 for player in now}

    def error(ratings: Mapping[int, float]) -> float:
        return max(abs(ratings[player] + leads[player] - now[player].theirs) for player in now)

    ours = error({player: reported.ours for player, reported in now.items()})
    errors = {cause: round(error(ratings), 6) for cause, ratings in _other_ratings(live, history)}
    best = min(errors, key=errors.__getitem__)
    are_whole = all(one.theirs.is_integer() for one in (*now.values(), *before.values()))
    if errors[best] <= TOLERANCE * (2 if are_whole else 1) and errors[best] < ours / 2:
        return best, None

    match = Match.objects.get(pk=history.match_id)
    between = _lines_between(match, {line.player for line in history.changes}, before)
    if correction := _our_correction(match, history, between, before):
        return Cause.CORRECTION, correction.pk
    if are_whole and ours <= 2 * TOLERANCE:
        return Cause.ROUNDING, None
    if any(_was_rated_there(line, before) for line in between):
        return Cause.UNRATED_HERE, None
    return _wider_cause(live, match, now, before)


def _wider_cause(
    live: Generation, match: Match, now: Mapping[int, Reported], before: Mapping[int, Reported]
) -> tuple[Cause, int | None]:
    """Nothing in this match, or in its players' last ones, explains the difference."""
    leads = [reported.lead for reported in now.values()]
    if len(leads) > 1 and max(leads) - min(leads) <= TOLERANCE:
        return Cause.OTHER_CENTRE, None
    if live.rules != PUBLISHED or live.rated_from:
        return Cause.OUR_RULES, None
    if not any(abs(now[player].lead) > TOLERANCE for player in now.keys() - before.keys()):
        return Cause.UNKNOWN, None
    earlier = Match.objects.filter(played_at__lt=match.played_at).values("external_id")
    of_matches = Q(kind__in=[Kind.VOID, Kind.EDIT], match_id__in=earlier)
    of_players = Q(kind__in=[Kind.VOID_PLAYER, Kind.ADJUST], since__lt=match.played_at)
    found = Correction.objects.in_force(*Kind).filter(of_matches | of_players | Q(kind=Kind.MERGE)).last()
    return (Cause.EARLIER_CORRECTION, found.pk) if found else (Cause.EARLIER, None)


def _other_ratings(live: Generation, history: RatingHistory) -> Iterator[tuple[Cause, dict[int, float]]]:
    lines, rules = history.changes, live.rules
    for cause, change in _OTHER_SUMS.items():
        yield cause, {line.player: line.rating_before + change(line) for line in lines}
    if not isinstance(rules, Rules):
        return
    other_rules: dict[Cause, dict[str, Any]] = {
        Cause.UNCAPPED_BONUS: {"max_bonus": inf},
        Cause.EXPECTATION: {"team_expectation": not rules.team_expectation},
        Cause.LEAVERS: {"leavers_lose": not rules.leavers_lose},
        Cause.NO_RD_GROWTH: {"weekly_rd_growth": 0.0},
        Cause.NO_RD_FLOOR: {"min_rd": 0.0},
        Cause.NO_START_BONUS: {"start_bonus": 0.0},
    }
    players = [line.player for line in lines]
    going_in = rewound(ledger_ends(live, players), read_lines(live, Q(match=history.match_id)))
    for cause, changes in other_rules.items():
        other = rules._replace(**changes)
        origins = read_origins(other, live.cutover, set(players) - going_in.keys())
        (batch,) = read_keyed([history.match_id])
        rated = Engine(other, origins, live.cutover, read_adjustments(other, players), going_in).play(batch)
        if not rated.unrated[0]:  # The match may have changed, and be waiting for a replay.
            yield (
                cause,
                defaultdict(float, {line.player: line.rating_after for line in changes_in(rated.terms)}),
            )


def _lines_between(match: Match, players: set[int], before: Mapping[int, Reported]) -> list[Participant]:
    """Gives these players' lines since their last compared match that are voided, undone or have a rating."""
    since = _times_of(before)
    earlier = Participant.objects.filter(
        Q(rating_after__isnull=False) | Q(match__voided=True) | ~Q(IsLive("match__imported_by")),
        match__played_at__lte=match.played_at,
        player__in=players,
    ).exclude(match=match)
    if len(since) == len(players):
        earlier = earlier.filter(match__played_at__gt=min(since.values()))
    return [
        line
        for line in earlier.select_related("match")
        if line.player_id not in since or line.match.played_at > since[line.player_id]
    ]


def _times_of(before: Mapping[int, Reported]) -> dict[int | None, datetime]:
    times = dict(
        Match.objects.filter(pk__in={one.match for one in before.values()}).values_list("pk", "played_at")
    )
    return {player: times[one.match] for player, one in before.items()}


def _was_rated_there(line: Participant, before: Mapping[int, Reported]) -> bool:
    last = before.get(line.player_id or 0)
    return last is not None and line.rating_after not in (None, last.theirs)


def _our_correction(
    match: Match, history: RatingHistory, between: list[Participant], before: Mapping[int, Reported]
) -> Correction | None:
    """Finds one that changed this match, or what its players brought to it."""
    in_force = Correction.objects.in_force
    if edit := in_force(Kind.EDIT).filter(match_id=match.external_id).first():
        return edit

    voided = Match.objects.filter(pk__in=[line.match_id for line in between], voided=True)
    if void := in_force(Kind.VOID).filter(match_id__in=voided.values("external_id")).first():
        return void
    for void in in_force(Kind.VOID_PLAYER):
        if voided.filter(in_range_of(void), participants__player=void.player and void.player.person).exists():
            return void

    imports = {line.match.imported_by_id for line in between}
    if withdrawal := in_force(Kind.WITHDRAW).filter(match_import__in=imports - {None}).last():
        return withdrawal

    lines = np.frombuffer(history.lines, LINE)
    moved = lines["player"][abs(lines["rating_before"] - lines["previous_rating"]) > 0].astype(int).tolist()
    by_hand = Q(with_aliases(moved, "player"), since__lte=match.played_at)
    carried = with_aliases(moved, "carried_ratings__player")
    if adjustment := in_force(Kind.ADJUST, Kind.CARRY).filter(by_hand | carried).last():
        return adjustment

    seats = Participant.objects.filter(match__in=[match.pk, *(one.match for one in before.values())])
    accounts = {
        (m, player): account for m, player, account in seats.values_list("match", "player", "account")
    }
    switched = [
        player
        for player, last in before.items()
        if accounts.get((last.match, player)) != accounts.get((match.pk, player))
    ]
    return in_force(Kind.MERGE).filter(with_aliases(switched, "dropped")).last()
