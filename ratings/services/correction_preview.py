"""What applying or undoing a correction would do, worked out exactly and without keeping any of it."""

import hashlib
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.db import transaction
from django.utils import timezone
from more_itertools import unique_everseen

from elefrac_admin.db.bulk import in_batches
from ratings.core.rating_models import pools
from ratings.core.records import MatchRecord
from ratings.core.replay import Replay
from ratings.models import Generation, Match, MatchRating, Player
from ratings.services import facts
from ratings.services.catching_up import catch_up, is_behind
from ratings.services.comparison import MOVERS_SHOWN, Move, biggest_first
from ratings.services.generations import ratings_lock
from ratings.services.kill_ledger import pending_skills
from ratings.services.rerating import Touched, replay_start, resumed_replay

MATCHES_SHOWN = 10


class Effect(NamedTuple):
    changed_matches: int
    # Later matches whose rating changes differ because of it.
    knock_on_matches: int
    first_matches: list[int]
    players: int
    movers: list[Any]
    # Equal for two previews that show the same thing.
    digest: str
    # The state of the ratings that it was worked out from.
    basis: list[int]
    made_at: str
    kill_players: int = 0
    kill_movers: Sequence[Any] = ()

    @property
    def made(self) -> datetime:
        return datetime.fromisoformat(self.made_at)


def current_basis() -> list[int]:
    live = Generation.live()
    return [live.pk, live.revision]


def effect_of(change: Callable[[], Touched]) -> Effect:
    """Makes the change just long enough to read the facts it alters, then replays in memory."""
    if is_behind():
        catch_up()
    with ratings_lock():
        live, basis = Generation.live(), current_basis()
        touched = change()
        since = replay_start(live, touched)
        tail = Match.objects.filter(played_at__gte=since) if since else Match.objects.none()
        everyone = touched.players | facts.players_in(tail)
        replay = resumed_replay(live, everyone, before=since)
        aliases = set(Player.objects.filter(merged_into__isnull=False).values_list("pk", flat=True))
        batches = (
            facts.read_matches(Match.objects.filter(pk__in=keys)) for keys in in_batches(touched.matches)
        )
        altered = {match.key: match for batch in batches for match in batch}
        kill_moves = [move for move in biggest_first(*pending_skills()) if move.player not in aliases]
        transaction.set_rollback(True)

    stored = MatchRating.objects.filter(generation=live, match__in=tail).values_list(
        "match", "mean_1", "mean_2"
    )
    knock_on = _play(replay, facts.read_matches(tail), altered, {key: means for key, *means in stored})
    moves = _moves(live, replay, everyone - aliases)

    shown = (
        sorted(altered),
        [(move.player, round(move.after - move.before, 2)) for move in moves],
        kill_moves,
    )
    digest = hashlib.sha256(repr(shown).encode()).hexdigest()
    first = [match.key for match in sorted(altered.values(), key=lambda match: match.played_at)][
        :MATCHES_SHOWN
    ]
    now = timezone.now().isoformat()
    return Effect(
        len(altered),
        knock_on,
        first,
        len(moves),
        moves[:MOVERS_SHOWN],
        digest,
        basis,
        now,
        len(kill_moves),
        kill_moves[:MOVERS_SHOWN],
    )


def _moves(live: Generation, replay: Replay, players: set[int]) -> list[Move]:
    """Of a player's ratings in several modes, the one that moves most."""
    before = resumed_replay(live, players)
    moves = [
        move
        for pool in pools(live.rules)
        for move in biggest_first(
            *({p: side.standing(p, pool=pool).rating for p in players} for side in (before, replay))
        )
    ]
    moves.sort(key=lambda move: -round(abs(move.after - move.before), 6))
    return list(unique_everseen(moves, key=lambda move: move.player))


def _play(replay: Replay, tail: Any, altered: dict[int, MatchRecord], means: dict[int, list[Any]]) -> int:
    knock_on = 0
    for match in tail:
        forecast = replay.play(altered.get(match.key, match)).forecast
        if forecast and match.key not in altered:
            knock_on += means.get(match.key) != [forecast.mean_1, forecast.mean_2]
    return knock_on
