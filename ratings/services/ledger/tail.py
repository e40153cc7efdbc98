"""The part of a generation that a change has made stale, and rating it again. Hold `ratings_lock`."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from django.db.models import Max, Q
from more_itertools import chunked

from ratings.core.batches import RatedBatch
from ratings.core.knock_on import reached
from ratings.core.ledger import Standings, ends_from_json, rewound
from ratings.core.records import Mode
from ratings.core.replay import Replay
from ratings.core.seeding import Origin
from ratings.models import Generation, Match, MatchRating, Participant, PlayerRating
from ratings.services.facts.reading import (
    MATCHES_PER_READ,
    RATING_ORDER,
    read_adjustments,
    read_humans,
    read_keyed,
    read_origins,
)
from ratings.services.ledger.reading import read_lines
from ratings.services.ledger.writing import (
    Beginning,
    erase_matches,
    erase_player_ratings,
    write_batch,
    write_player_ratings,
)

MOST_MATCHES_TRACED = 10_000


@dataclass
class Backlog:
    generation: Generation
    # To rate, in order.
    matches: list[int]
    # Whose derived rows go: those, and any that are no more.
    stale: Collection[int]
    players: set[int]
    # Those of the players whose own facts changed, and who may have lost or gained a past match.
    changed_players: set[int]
    since: datetime | None = None

    @classmethod
    def trace(
        cls, generation: Generation, since: datetime | None, matches: Collection[int], players: set[int]
    ) -> "Backlog | None":
        """From what changed, and the time of the earliest of it. `None` if too much has been played since."""
        if since and len(_keys_since(since)) > MOST_MATCHES_TRACED:
            return None
        since = min(filter(None, [since, first_changed_origin(generation, players)]), default=None)
        if since is None:
            return cls(generation, [], [], players, players)
        if len(tail := _keys_since(since)) > MOST_MATCHES_TRACED:
            return None
        rated = MatchRating.objects.filter(generation=generation, played_at__gte=since)
        changed = {*matches} | ({*tail} ^ {*rated.values_list("match", flat=True)})
        to_rate, everyone = reached(read_humans(tail), changed, players)
        return cls(generation, to_rate, changed.union(to_rate), everyone, players, since)

    @cached_property
    def ends(self) -> Standings:
        """As stored."""
        return {player: ends_from_json(ends) for player, ends, *_ in self._stored if ends}

    def rewound_replay(self) -> Replay:
        """Ready to play `matches`."""
        generation = self.generation
        resumed = rewound(self.ends, read_lines(generation, Q(match__among=self.stale)))
        origins = read_origins(generation.rules, generation.cutover, self.players - resumed.keys())
        return Replay(generation.rules, origins, generation.cutover, resumed, read_adjustments())

    def clear(self) -> None:
        generation, replay = self.generation, self.rewound_replay()
        beginnings = {
            player: Beginning(Origin.from_json(origin), first) for player, _, origin, first, _ in self._stored
        }
        last_played = {
            player: at for player, *_, at in self._stored if at and player not in self.changed_players
        }
        last_played |= _last_played(self.changed_players)

        erase_matches(generation, self.stale)
        for outcomes in chunked(map(replay.play, read_keyed(self.matches)), MATCHES_PER_READ):
            write_batch(generation, rated := RatedBatch.of(outcomes))
            for player, at in rated.batch.last_played().items():
                last_played[player] = max(at, last_played.get(player, at))
        erase_player_ratings(generation, self.players)
        write_player_ratings(generation, replay, sorted(self.players), beginnings, last_played)

    @cached_property
    def _stored(self) -> list[Any]:
        fields = ("ledger_ends", "origin_record", "first_rated_at", "last_played_at")
        return _stored_ratings(self.generation, self.players, *fields)


def first_changed_origin(generation: Generation, players: Collection[int]) -> datetime | None:
    """When the first ledger begins whose start a new level report or a merge has changed."""
    stored = _stored_ratings(generation, players, "first_rated_at", "origin_record")
    begun = {player: (at, Origin.from_json(origin)) for player, at, origin in stored if at}
    if not begun:
        return None
    origins = read_origins(generation.rules, generation.cutover, begun)
    return min(
        (at for player, (at, origin) in begun.items() if origins.of(player, at) != origin), default=None
    )


def _keys_since(since: datetime) -> list[int]:
    tail = Match.objects.filter(played_at__gte=since).order_by(*RATING_ORDER)
    return list(tail.values_list("pk", flat=True)[: MOST_MATCHES_TRACED + 1])


def _stored_ratings(generation: Generation, players: Collection[int], *fields: str) -> list[Any]:
    stored = PlayerRating.objects.filter(generation=generation, player__among=players)
    return list(stored.values_list("player", *fields)) if players else []


def _last_played(players: Collection[int]) -> dict[int, datetime]:
    counted = Participant.objects.filter(player__among=players).exclude(match__mode=Mode.CUSTOM)
    return dict(counted.values_list("player").annotate(Max("match__played_at"))) if players else {}
