"""What applying or undoing a correction would do, worked out exactly and without keeping any of it."""

import json
from collections.abc import Callable, Container, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone
from more_itertools import unique_everseen

from elefrac_admin.db.locks import read_snapshot
from elefrac_admin.jobs.reporting import Progress, unobserved
from elefrac_admin.previews import TooLongToWait, basis_of
from ratings.core.batches import RatedBatch, with_other_versions
from ratings.core.engine import Engine
from ratings.core.ledger import Standings
from ratings.core.seeding import AmendedOrigins
from ratings.kills.replaying import pending_skills
from ratings.ledger import changes
from ratings.ledger.changes import Touched
from ratings.ledger.comparison import MOVERS_SHOWN, Move, biggest_first
from ratings.ledger.facts import RATING_ORDER, read_adjustments, read_batches, read_keyed, read_origins
from ratings.ledger.full_replay import FullReplay
from ratings.ledger.generations import current_basis, ratings_lock
from ratings.ledger.reading import ledger_ends
from ratings.ledger.tail import Tail
from ratings.ledger.updating import has_waiting_changes, rate_waiting_changes, rate_waiting_changes_in_place
from ratings.models import Generation, Match, MatchRating, Player

MATCHES_SHOWN = 10
# Ratings that were stored by another machine or release may differ in their last digits.
ROUNDING = 1e-9


class Basis(NamedTuple):
    """What a correction's preview rests on: see `elefrac_admin.previews`."""

    # A digest of the rules, and of the things that it changes.
    change: str
    # The keys of the corrections that were in force.
    other_corrections: list[int]

    @property
    def digest(self) -> str:
        return basis_of(*self)


class Effect(NamedTuple):
    changed_matches: int
    # Later matches whose rating changes differ because of it.
    knock_on_matches: int
    first_matches: list[int]
    players: int
    movers: list[Any]
    # The digest of its basis, which its form sends back.
    digest: str
    # The generation and revision that its figures were worked out from.
    revision: Sequence[int]
    made_at: str
    kill_players: int
    kill_movers: Sequence[Any]
    # What else it does, in sentences.
    side_effects: list[str]
    # For an erasure, where its person is mentioned.
    mentions: list[str]
    # The part of its basis that leaves out the other corrections. Without it, a preview is only ever stale.
    change: str = ""
    # For what a correction did, it says why that is not what its preview showed.
    why_it_differs: str = ""

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Effect":
        return cls(**stored)

    @property
    def has_latest_figures(self) -> bool:
        return list(self.revision) == current_basis()

    @property
    def amounts(self) -> dict[str, float]:
        """Gives the listed moves as a page shows them, by player key."""
        return {str(player): round(after - before, 2) for player, before, after in self.movers}

    @property
    def amounts_as_json(self) -> str:
        return json.dumps(self.amounts)

    def differs_only_in_other_corrections(self, earlier: "Effect") -> bool:
        """A colleague's correction makes a preview stale, unless it changes none of the figures."""

        def shown(effect: Effect) -> object:
            return effect.change, effect.players, effect.amounts

        return shown(self) == shown(earlier)

    @property
    def made(self) -> datetime:
        return datetime.fromisoformat(self.made_at)


class Enacted(NamedTuple):
    """A correction that has just been applied or undone, in a transaction that may yet be rolled back."""

    touched: Touched
    basis: Basis
    side_effects: list[str]


def effect_of(change: Callable[[], Enacted], progress: Progress | None = None) -> Effect:
    """Makes the change just long enough to read the facts it alters, then replays in memory.

    Only a caller that can show `progress` is kept waiting for long.
    """
    if has_waiting_changes() and rate_waiting_changes_in_place() is None:
        if progress is None and Match.objects.all()[changes.MOST_MATCHES_TRACED :].exists():
            raise TooLongToWait
        rate_waiting_changes(progress or unobserved)
    with ratings_lock():
        live, kept_for = Generation.live(), dict(_aliases().values_list("pk", "merged_into"))
        # Rows that the change adds are rolled back, and their keys may then go to others.
        last_match, last_player = _last_key(Match), _last_key(Player)
        touched, basis, side_effects = change()
        altered = list(read_keyed(touched.matches))
        shown = Match.with_hidden.filter(pk__among=touched.matches, pk__lte=last_match)
        first_matches = list(shown.order_by(*RATING_ORDER).values_list("pk", flat=True)[:MATCHES_SHOWN])
        people = set(Player.objects.filter(merged_into=None).values_list("pk", flat=True))
        kill_moves = [move for move in biggest_first(*pending_skills()) if move.player in people]
        tail = Tail.traced(live, touched)
        if tail:
            engine, ends, batches = tail.rewound_engine(), tail.stored_ends, tail.batches
        elif progress is None:
            raise TooLongToWait
        else:
            origins = read_origins(live.rules, live.cutover, touched.players)
            adjustments = read_adjustments(live.rules)
        transaction.set_rollback(True)

    changed = set(touched.matches)
    if tail:
        knock_on = sum(_knock_on(live, engine.play(batch), changed) for batch in batches)
        moves = _moves(live, ends, engine, tail.players & people, kept_for)
    else:
        with read_snapshot():
            amended = AmendedOrigins(read_origins(live.rules, live.cutover), touched.players, origins)
            history = FullReplay(live.rules, live.cutover, amended, adjustments)
            corrected = with_other_versions(read_batches(Match.objects.all()), touched.matches, altered)
            knock_on = sum(
                _knock_on(live, rated, changed) for rated in history.play(corrected, progress or unobserved)
            )
            moves = _moves(live, ledger_ends(live, people), history.engine, people, kept_for)

    return Effect(
        changed_matches=len(changed),
        knock_on_matches=knock_on,
        first_matches=first_matches,
        players=len(moves),
        movers=[move for move in moves if move.player <= last_player][:MOVERS_SHOWN],
        digest=basis.digest,
        change=basis.change,
        revision=[live.pk, live.revision],
        made_at=timezone.now().isoformat(),
        kill_players=len(kill_moves),
        kill_movers=[move for move in kill_moves if move.player <= last_player][:MOVERS_SHOWN],
        side_effects=side_effects,
        mentions=[],
    )


def _last_key(model: type[Match | Player]) -> int:
    return model.with_hidden.aggregate(last=Max("pk", default=0))["last"]


def _aliases() -> QuerySet[Player]:
    return Player.objects.filter(merged_into__isnull=False)


def _moves(
    live: Generation, ends: Standings, after: Engine, players: set[int], kept_for: Mapping[int, int]
) -> list[Move]:
    """A player with several ratings is listed with the one that moves most. An alias had its person's."""
    origins = read_origins(live.rules, live.cutover, players - ends.keys())
    before = Engine(live.rules, origins, live.cutover, read_adjustments(live.rules), ends)
    moves = [
        move
        for pool in live.pools
        for move in biggest_first(
            {p: before.standing(kept_for.get(p, p), pool=pool).rating for p in players},
            {p: after.standing(p, pool=pool).rating for p in players},
        )
    ]
    moves.sort(key=lambda move: -round(abs(move.after - move.before), 6))
    return list(unique_everseen(moves, key=lambda move: move.player))


def _knock_on(live: Generation, rated: RatedBatch, altered: Container[int]) -> int:
    """Counts the matches that would begin from other ratings than they did."""
    keys, times = rated.batch.matches["key"][rated.is_rated].tolist(), rated.batch.times
    stored = MatchRating.objects.filter(generation=live, played_at__range=(times[0], times[-1]))
    means = {key: both for key, *both in stored.values_list("match", "mean_1", "mean_2")}
    stored_means = np.array([means.get(key, (None, None)) for key in keys], float).reshape(-1, 2)
    is_same = (abs(stored_means - rated.forecasts[rated.is_rated, :2]) <= ROUNDING).all(axis=1)
    return sum(key not in altered and not same for key, same in zip(keys, is_same.tolist(), strict=True))
