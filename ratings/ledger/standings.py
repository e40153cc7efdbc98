"""Ratings at a moment. The balancer and the exports ask here."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime

from elefrac_admin.db.locks import read_snapshot
from ratings.core.ledger import INSTANT, main_pool
from ratings.core.records import Standing
from ratings.ledger.facts import read_adjustments, read_origins
from ratings.ledger.reading import ledger_ends
from ratings.models import Generation, Player

EXPORT_COLUMNS = ("player_id", "player_name", "rating", "rd", "volatility", "matches", "provisional")


def standings_at(
    generation: Generation, players: Collection[int], moment: datetime, mode: str | None = None
) -> dict[int, Standing]:
    """Gives them as if history ended at `moment`, with each RD grown to it.

    With no mode, each player's main rating.
    """
    model, standings = generation.model, {}
    for player, by_pool in ledger_ends(generation, players, moment).items():
        if standing := by_pool.get(model.pool_for(mode) if mode else main_pool(by_pool)):
            standings[player] = standing
    if newcomers := [player for player in players if player not in standings]:
        origins = read_origins(model.rules, generation.cutover, newcomers, as_of=moment)
        standings |= {player: model.start(origins.of(player, moment).rating) for player in newcomers}
    adjustments = read_adjustments(model.rules, players)
    adjusted = {
        player: adjustments.applied(player, last, moment + INSTANT) for player, last in standings.items()
    }
    return {player: now._replace(rd=model.rd_at(now, moment)) for player, now in adjusted.items()}


def export_rows(moment: datetime, mode: str | None = None) -> Iterator[Sequence[object]]:
    """Under rules with a rating per mode, a last column says which mode each rating is of."""
    with read_snapshot():
        generation = Generation.live()
        players = list(
            Player.objects.filter(merged_into=None)
            .order_by("external_id")
            .values_list("pk", "external_id", "name")
        )
        model, keys = generation.model, [key for key, _, _ in players]
        standings = standings_at(generation, keys, moment, mode)
        ends = ledger_ends(generation, keys, moment) if model.rates_per_mode and not mode else {}
    yield (*EXPORT_COLUMNS, "mode") if model.rates_per_mode else EXPORT_COLUMNS
    for key, player_id, name in players:
        now = standings[key]
        provisional = now.matches < model.rules.provisional_matches
        row = player_id, name, now.rating, now.rd, model.volatility(now), now.matches, provisional
        yield (*row, mode or main_pool(ends.get(key, {}))) if model.rates_per_mode else row
