"""Gives a backend the ratings a page at a time, and then only those that change.

A rating's row is written anew whenever it changes, by one writer at a time. So all that has changed since a
page is the rows with higher keys. What that cannot tell, such as a recalculation or an id that has gone,
changes the *basis*, and the copy then starts afresh.

A cursor is a stored row, so that a restore, however it is done, forgets those that it has made untrue.
"""

import secrets
from collections.abc import Iterator
from datetime import timedelta
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from more_itertools import map_reduce

from elefrac_admin.audit.services import audit_calls
from elefrac_admin.db.locks import read_snapshot
from elefrac_admin.previews import basis_of
from matchmaking.models import ApiKey, RatingsCursor
from ratings.core.ledger import ends_from_json
from ratings.core.records import Standing
from ratings.core.seeding import Origin
from ratings.ledger.facts import read_adjustments
from ratings.models import Generation, Player, PlayerRating

PLAYERS_PER_PAGE = 2000
# An export has as many.
DECIMALS = 6
CURSORS_LAST = timedelta(days=30)


class Page(NamedTuple):
    players: list[dict[str, Any]]
    next: str
    more: bool
    # The copy so far is to be thrown away.
    reset: bool


def ratings_after(token: str | None) -> Page:
    with read_snapshot():
        live = Generation.live()
        basis = basis_of(live.pk, live.departures, live.pools)
        cursor = RatingsCursor.objects.filter(token=token, basis=basis).first() if token else None
        position = cursor.position if cursor else 0
        later = PlayerRating.objects.filter(generation=live, pk__gt=position).order_by("pk")
        keys = list(later.values_list("pk", flat=True)[: PLAYERS_PER_PAGE + 1])
        end = max(keys[:PLAYERS_PER_PAGE], default=position)
        entries = list(_entries(live, Q(pk__gt=position, pk__lte=end))) if keys else []
    following = cursor if cursor and not keys else _cursor_at(basis, end)
    return Page(entries, following.token, len(keys) > PLAYERS_PER_PAGE, reset=bool(token and not cursor))


def audit_reading(key: ApiKey) -> None:
    today = timezone.now().date()
    if key.read_ratings_on != today:
        with transaction.atomic():
            if ApiKey.objects.filter(pk=key.pk).exclude(read_ratings_on=today).update(read_ratings_on=today):
                audit_calls("Read the ratings", {key: ""})


def _entries(live: Generation, which: Q) -> Iterator[dict[str, Any]]:
    """A merged account's id is listed too, with its person's rating, since the game may still use it."""
    standings, model, now = _standings(live, which), live.model, timezone.now()
    people = Player.objects.filter(pk__among=standings.keys(), merged_into=None).values_list(
        "pk", "external_id"
    )
    aliases = Player.objects.filter(merged_into__among=standings.keys()).values_list(
        "merged_into", "external_id"
    )
    ids = map_reduce([*people, *aliases], lambda row: row[0], lambda row: row[1])
    for player, by_mode in standings.items():
        for mode, standing in by_mode.items():
            rating, rd = (round(figure, DECIMALS) for figure in (standing.rating, model.rd_at(standing, now)))
            figures = {"rating": rating, "rd": rd, "matches": standing.matches}
            yield from ({"player_id": one, **figures, "mode": mode} for one in ids.get(player, ()))


def _standings(live: Generation, which: Q) -> dict[int, dict[str, Standing]]:
    """Under rules with a rating per mode, a player has one in every rated mode, played or not."""
    rows = PlayerRating.objects.filter(which, generation=live).order_by("pk")
    if not live.model.rates_per_mode:
        return {
            player: {"": Standing(*own)} for player, *own in rows.values_list("player", *Standing._fields)
        }

    stored = list(rows.values_list("player", "ledger_ends", "origin_record"))
    adjustments, pools, standings = read_adjustments(live.rules, [row[0] for row in stored]), live.pools, {}
    for player, packed_ends, origin in stored:
        ends, start = ends_from_json(packed_ends), Origin.from_json(origin).standing(live.rules)
        standings[player] = {pool: adjustments.applied(player, ends.get(pool, start)) for pool in pools}
    return standings


def _cursor_at(basis: str, position: int) -> RatingsCursor:
    RatingsCursor.objects.filter(made_at__lt=timezone.now() - CURSORS_LAST).delete()
    stored = RatingsCursor.objects.filter(basis=basis, position=position).first()
    return stored or RatingsCursor.objects.create(token=secrets.token_hex(16), basis=basis, position=position)
