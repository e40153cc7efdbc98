"""Ratings at a moment. The balancer, the exports and the replay all ask here."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime, timedelta
from itertools import product

from django.db.models import OuterRef, Subquery

from elefrac_admin.db.bulk import in_batches
from elefrac_admin.db.locks import read_snapshot
from ratings.core.rating_models import main_pool, pool_for, pools, rd_at
from ratings.core.records import Standing
from ratings.models import Generation, Player, RatingHistory
from ratings.services.facts import read_adjustments, read_origins

INSTANT = timedelta(microseconds=1)
EXPORT_COLUMNS = ("player_id", "player_name", "rating", "rd", "volatility", "matches", "provisional")


def last_lines(
    generation: Generation, players: Collection[int], as_of: datetime | None = None
) -> dict[int, dict[str, Standing]]:
    """The standing after each player's last rated match in each pool, for those who have one."""
    ledger = RatingHistory.objects.filter(generation=generation, player=OuterRef("pk")).order_by("-number")
    if as_of is not None:
        ledger = ledger.filter(played_at__lte=as_of)
    found: dict[int, dict[str, Standing]] = {}
    for batch, pool in product(in_batches(players), pools(generation.rules)):
        last = Player.objects.filter(pk__in=batch).values(
            line=Subquery(ledger.filter(pool=pool).values("pk")[:1])
        )
        lines = RatingHistory.objects.filter(pk__in=last).values_list(
            "player", *RatingHistory.STANDING_FIELDS
        )
        for player, *standing in lines:
            found.setdefault(player, {})[pool] = Standing(*standing)
    return found


def standings_at(
    generation: Generation, players: Collection[int], moment: datetime, mode: str | None = None
) -> dict[int, Standing]:
    """As if history ended at `moment`, with each RD grown to it. With no mode, each player's main rating."""
    rules, standings = generation.rules, {}
    for player, by_pool in last_lines(generation, players, moment).items():
        if standing := by_pool.get(pool_for(mode, rules) if mode else main_pool(by_pool)):
            standings[player] = standing
    if newcomers := [player for player in players if player not in standings]:
        origins = read_origins(rules, generation.cutover, newcomers, as_of=moment)
        standings |= {player: origins.of(player, moment).standing(rules) for player in newcomers}
    adjustments = read_adjustments()
    return {
        player: adjustments.applied(player, last, moment + INSTANT)._replace(rd=rd_at(last, moment, rules))
        for player, last in standings.items()
    }


def export_rows(moment: datetime, mode: str | None = None) -> Iterator[Sequence[object]]:
    with read_snapshot():
        generation = Generation.live()
        players = list(
            Player.objects.filter(merged_into=None)
            .order_by("external_id")
            .values_list("pk", "external_id", "name")
        )
        standings = standings_at(generation, [key for key, _, _ in players], moment, mode)
    yield EXPORT_COLUMNS
    for key, player_id, name in players:
        rating, rd, volatility, matches, _ = standings[key]
        yield player_id, name, rating, rd, volatility, matches, matches < generation.rules.provisional_matches
