"""Writes what a replay derives."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime

from django.db import transaction
from django.db.models import Max, Q
from django.utils import timezone

from elefrac_admin.db.bulk import in_batches, insert_rows
from ratings.core.rating_models import pool_for, rd_at
from ratings.core.records import Change, Mode, Standing
from ratings.core.replay import Outcome, Replay
from ratings.core.seeding import Origin
from ratings.models import Generation, MatchRating, MatchRow, Participant, Player, PlayerRating, RatingHistory
from ratings.services.generations import models_based_on
from ratings.signals import history_changed

_OF_MATCH = ("generation", "match", "played_at")
_FOR_PAGES = ("listed_rd", "provisional", "last_played_at", "origin_record")


@transaction.atomic(savepoint=False)
def write_outcomes(generation: Generation, outcomes: Sequence[Outcome]) -> None:
    ratings, lines = [], []
    for match, unrated, forecast, changes in outcomes:
        of_match = (generation.pk, match.key, match.played_at)
        figures = (*forecast, forecast.gap) if forecast else (None,) * 4
        ratings.append((*of_match, str(unrated or ""), *figures))
        lines += [(*of_match, pool_for(match.mode, generation.rules), *change) for change in changes]
    insert_rows(MatchRating, (*_OF_MATCH, "unrated", "mean_1", "mean_2", "win_chance", "gap"), ratings)
    insert_rows(RatingHistory, (*_OF_MATCH, "pool", *Change._fields), lines)
    history_changed.send(Generation, generation=generation, outcomes=outcomes)


def erase_outcomes(generation: Generation, which: Q) -> None:
    for model in models_based_on(MatchRow):
        model.objects.filter(which, generation=generation).delete()


def write_player_ratings(
    generation: Generation, replay: Replay, players: Iterable[int], known_origins: Mapping[int, Origin]
) -> None:
    """`known_origins` holds those of the players whom the replay resumed."""
    rules, now = generation.rules, timezone.now()
    for batch in in_batches(players):
        last_played, rows = _last_played(batch), []
        for player in Player.objects.filter(pk__in=batch, merged_into=None).values_list("pk", flat=True):
            standing, origin = replay.standing(player), known_origins.get(player) or replay.origin(player)
            listed = (rd_at(standing, now, rules), standing.matches < rules.provisional_matches)
            rows.append(
                (
                    generation.pk,
                    player,
                    replay.main_pool(player),
                    *standing,
                    *listed,
                    last_played.get(player),
                    origin,
                )
            )
        with transaction.atomic(savepoint=False):
            PlayerRating.objects.filter(generation=generation, player__in=batch).delete()
            insert_rows(PlayerRating, ("generation", "player", "pool", *Standing._fields, *_FOR_PAGES), rows)


def stored_origins(generation: Generation, players: Collection[int]) -> dict[int, Origin]:
    stored = PlayerRating.objects.filter(generation=generation).only("player", "origin_record")
    return {
        row.player_id: row.origin for batch in in_batches(players) for row in stored.filter(player__in=batch)
    }


def _last_played(players: list[int]) -> dict[int, datetime]:
    counted = Participant.objects.filter(player__in=players).exclude(match__mode=Mode.CUSTOM)
    return dict(counted.values_list("player").annotate(Max("match__played_at")))
