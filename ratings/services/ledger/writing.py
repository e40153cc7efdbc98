"""Writes what a replay derives."""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from itertools import compress, pairwise, repeat
from typing import NamedTuple

import numpy as np
from django.db import transaction
from django.utils import timezone

from elefrac_admin.db.bulk import in_batches, insert_rows
from ratings.core.batches import RatedBatch
from ratings.core.ledger import LINE, ends_to_json
from ratings.core.rating_models import rd_at
from ratings.core.records import Standing
from ratings.core.replay import Replay
from ratings.core.seeding import Origin
from ratings.models import Generation, MatchRating, MatchRow, Player, PlayerRating, RatingHistory
from ratings.services.ledger.generations import models_based_on
from ratings.signals import history_changed

_OF_MATCH = ("generation", "match", "played_at", "mode")
_OF_PLAYER = ("generation", "player", "pool", *Standing._fields, "listed_rd", "provisional", "last_played_at")


class Beginning(NamedTuple):
    origin: Origin
    first_rated_at: datetime | None


@transaction.atomic(savepoint=False)
def write_batch(generation: Generation, rated: RatedBatch) -> None:
    batch, is_rated = rated.batch, rated.is_rated
    matches = batch.matches
    of_match = list(
        zip(repeat(generation.pk), matches["key"].tolist(), batch.times, matches["mode"].tolist())
    )

    mean_1, mean_2, chance = rated.forecasts.T
    figures = np.array([mean_1, mean_2, chance, abs(mean_1 - mean_2)], object)
    figures[:, ~is_rated] = None
    days = matches["at"].astype("datetime64[us]").astype("datetime64[D]").tolist()
    ratings = map(tuple.__add__, of_match, zip(days, rated.unrated.tolist(), *figures, strict=True))
    insert_rows(MatchRating, (*_OF_MATCH, "day", "unrated", "mean_1", "mean_2", "win_chance", "gap"), ratings)

    packed, spans = rated.terms.tobytes(), pairwise((batch.bounds * LINE.itemsize).tolist())
    lines = ((*match, packed[start:end]) for match, (start, end) in zip(of_match, spans, strict=True))
    insert_rows(RatingHistory, (*_OF_MATCH, "lines"), compress(lines, is_rated.tolist()))
    history_changed.send(Generation, generation=generation, rated=rated)


def erase_matches(generation: Generation, matches: Collection[int]) -> None:
    for model in models_based_on(MatchRow):
        model.objects.filter(generation=generation, match__among=matches).delete()


def erase_player_ratings(generation: Generation, players: Collection[int]) -> None:
    PlayerRating.objects.filter(generation=generation, player__among=players).delete()


def write_player_ratings(
    generation: Generation,
    replay: Replay,
    players: Iterable[int],
    beginnings: Mapping[int, Beginning],
    last_played: Mapping[int, datetime],
) -> None:
    """`beginnings` holds those of the players whom the replay resumed."""
    rules, now = generation.rules, timezone.now()
    aliases = set(Player.objects.filter(merged_into__isnull=False).values_list("pk", flat=True))

    def row(player: int) -> tuple[object, ...]:
        standing = replay.standing(player)
        listed = (
            rd_at(standing, now, rules),
            standing.matches < rules.provisional_matches,
            last_played.get(player),
        )
        resumed = player in replay.resumed
        beginning = (
            beginnings[player] if resumed else (replay.origin(player), replay.first_rated_at.get(player))
        )
        ends = ends_to_json(replay.ends.get(player, {}))
        return generation.pk, player, replay.main_pool(player), *standing, *listed, *beginning, ends

    for batch in in_batches(player for player in players if player not in aliases):
        with transaction.atomic(savepoint=False):
            insert_rows(
                PlayerRating, (*_OF_PLAYER, "origin_record", "first_rated_at", "ledger_ends"), map(row, batch)
            )
