"""Writes what a replay derives."""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from itertools import compress, pairwise, repeat
from typing import NamedTuple

import numpy as np
from django.db import transaction
from django.utils import timezone

from elefrac_admin.db.bulk import in_batches, insert_rows, let_others_write
from ratings.core.batches import RatedBatch
from ratings.core.engine import Engine
from ratings.core.ledger import Array, ends_to_json, main_pool
from ratings.core.records import Standing
from ratings.core.seeding import Origin
from ratings.ledger.generations import models_based_on
from ratings.ledger.signals import history_changed
from ratings.models import Generation, MatchRating, MatchRow, PlayerRating, RatingHistory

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

    columns = {"lines": rated.terms, "score_lines": rated.score_terms}
    packed = {name: _by_match(terms, batch.bounds) for name, terms in columns.items() if terms is not None}
    lines = map(tuple.__add__, of_match, zip(*packed.values(), strict=True))
    insert_rows(RatingHistory, (*_OF_MATCH, *packed), compress(lines, is_rated.tolist()))
    history_changed.send(Generation, generation=generation, rated=rated)


def _by_match(terms: Array, bounds: Array) -> list[bytes]:
    packed = terms.tobytes()
    return [packed[start:end] for start, end in pairwise((bounds * terms.itemsize).tolist())]


def erase_matches(generation: Generation, matches: Collection[int]) -> None:
    for model in models_based_on(MatchRow):
        model.objects.filter(generation=generation, match__among=matches).delete()


def write_player_ratings(
    generation: Generation,
    engine: Engine,
    people: Iterable[int],
    beginnings: Mapping[int, Beginning],
    last_played: Mapping[int, datetime],
) -> None:
    """`beginnings` holds those of the players whom the engine resumed."""
    model, now = generation.model, timezone.now()
    for batch in in_batches(people):
        rows = []
        for player in batch:
            standing, ends = engine.standing(player), engine.ends_of(player)
            is_provisional = standing.matches < model.rules.provisional_matches
            listed = (model.rd_at(standing, now), is_provisional, last_played.get(player))
            beginning = Beginning(engine.origin(player), engine.first_rated_at.get(player))
            beginning = beginnings[player] if player in engine.resumed else beginning
            rows.append(
                (generation.pk, player, main_pool(ends), *standing, *listed, *beginning, ends_to_json(ends))
            )
        with transaction.atomic(savepoint=False):
            insert_rows(PlayerRating, (*_OF_PLAYER, "origin_record", "first_rated_at", "ledger_ends"), rows)
        let_others_write()
