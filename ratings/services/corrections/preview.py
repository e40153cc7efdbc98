"""What applying or undoing a correction would do, worked out exactly and without keeping any of it."""

from collections.abc import Callable, Container, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from more_itertools import chunked, unique_everseen

from elefrac_admin.db.locks import read_snapshot
from elefrac_admin.jobs.reporting import Progress, unobserved
from ratings.core.batches import RatedBatch
from ratings.core.ledger import Standings
from ratings.core.rating_models import pools
from ratings.core.replay import Replay
from ratings.core.seeding import AmendedOrigins
from ratings.models import Generation, Match, MatchRating, Player
from ratings.services.facts.changes import Touched, backlog_of
from ratings.services.facts.reading import MATCHES_PER_READ, read_adjustments, read_keyed, read_origins
from ratings.services.kills.ledger import pending_skills
from ratings.services.ledger.comparison import MOVERS_SHOWN, Move, biggest_first
from ratings.services.ledger.full_replay import FullReplay
from ratings.services.ledger.generations import current_basis, ratings_lock
from ratings.services.ledger.reading import ledger_ends
from ratings.services.ledger.tail import MOST_MATCHES_TRACED
from ratings.services.ledger.updating import catch_up, catch_up_if_quick, is_behind

MATCHES_SHOWN = 10


class Effect(NamedTuple):
    changed_matches: int
    # Later matches whose rating changes differ because of it.
    knock_on_matches: int
    first_matches: list[int]
    players: int
    movers: list[Any]
    # Its basis (see `elefrac_admin.previews`), a plus sign, and a digest of the corrections in force.
    digest: str
    # The generation and revision that its figures were worked out from.
    revision: Sequence[int]
    made_at: str
    kill_players: int = 0
    kill_movers: Sequence[Any] = ()
    # What else it does, in sentences.
    side_effects: list[str] = []
    # For an erasure, where its person is mentioned.
    mentions: list[str] = []

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Effect":
        known = {name: value for name, value in stored.items() if name in cls._fields}
        known.setdefault("revision", ())
        return cls(**known)

    @property
    def has_latest_figures(self) -> bool:
        return list(self.revision) == current_basis()

    def differs_only_in_other_corrections(self, earlier: "Effect") -> bool:
        """A colleague's correction makes a preview stale, unless it changes none of the figures."""

        def shown(effect: Effect) -> object:
            changes = [(player, round(after - before, 2)) for player, before, after in effect.movers]
            return effect.digest.partition("+")[0], effect.players, changes

        return shown(self) == shown(earlier)

    @property
    def made(self) -> datetime:
        return datetime.fromisoformat(self.made_at)


class Enacted(NamedTuple):
    """A correction that has just been applied or undone, in a transaction that may yet be rolled back."""

    touched: Touched
    basis: str
    side_effects: list[str]


class TooLongToWait(Exception):
    """The preview means replaying a long history, which is work for a job."""


def effect_of(change: Callable[[], Enacted], progress: Progress | None = None) -> Effect:
    """Makes the change just long enough to read the facts it alters, then replays in memory.

    Only a caller that can show `progress` is kept waiting for long.
    """
    if is_behind() and catch_up_if_quick() is None:
        if progress is None and Match.objects.all()[MOST_MATCHES_TRACED:].exists():
            raise TooLongToWait
        catch_up(progress or unobserved)
    with ratings_lock():
        live, kept_for = Generation.live(), dict(_aliases().values_list("pk", "merged_into"))
        touched, basis, side_effects = change()
        altered = {match.key: match for match in read_keyed(touched.matches)}
        aliases = set(_aliases().values_list("pk", flat=True))
        kill_moves = [move for move in biggest_first(*pending_skills()) if move.player not in aliases]
        if backlog := backlog_of(live, touched):
            replay, ends, matches = backlog.rewound_replay(), backlog.ends, backlog.matches
        elif progress is None:
            raise TooLongToWait
        else:
            origins = read_origins(live.rules, live.cutover, touched.players)
        adjustments = read_adjustments()
        transaction.set_rollback(True)

    if backlog:
        outcomes = (replay.play(altered.get(match.key, match)) for match in read_keyed(matches))
        batches = map(RatedBatch.of, chunked(outcomes, MATCHES_PER_READ))
        knock_on = sum(_knock_on(live, rated, altered) for rated in batches)
        moves = _moves(live, ends, replay, backlog.players - aliases, kept_for)
    else:
        with read_snapshot():
            amended = AmendedOrigins(read_origins(live.rules, live.cutover), touched.players, origins)
            history = FullReplay(live.rules, live.cutover, amended, adjustments, altered)
            knock_on = sum(
                _knock_on(live, rated, altered) for rated in history.batches(progress or unobserved)
            )
            everyone = set(Player.objects.values_list("pk", flat=True)) - aliases
            moves = _moves(live, ledger_ends(live, everyone), history.replay, everyone, kept_for)

    return Effect(
        changed_matches=len(altered),
        knock_on_matches=knock_on,
        first_matches=sorted(altered, key=lambda key: altered[key].played_at)[:MATCHES_SHOWN],
        players=len(moves),
        movers=moves[:MOVERS_SHOWN],
        digest=basis,
        revision=[live.pk, live.revision],
        made_at=timezone.now().isoformat(),
        kill_players=len(kill_moves),
        kill_movers=kill_moves[:MOVERS_SHOWN],
        side_effects=side_effects,
    )


def _aliases() -> QuerySet[Player]:
    return Player.objects.filter(merged_into__isnull=False)


def _moves(
    live: Generation, ends: Standings, replay: Replay, players: set[int], kept_for: Mapping[int, int]
) -> list[Move]:
    """Of a player's ratings in several modes, the one that moves most. An alias had its person's."""
    origins = read_origins(live.rules, live.cutover, players - ends.keys())
    before = Replay(live.rules, origins, live.cutover, ends, read_adjustments())
    moves = [
        move
        for pool in pools(live.rules)
        for move in biggest_first(
            {p: before.standing(kept_for.get(p, p), pool=pool).rating for p in players},
            {p: replay.standing(p, pool=pool).rating for p in players},
        )
    ]
    moves.sort(key=lambda move: -round(abs(move.after - move.before), 6))
    return list(unique_everseen(moves, key=lambda move: move.player))


def _knock_on(live: Generation, rated: RatedBatch, altered: Container[int]) -> int:
    """How many of the matches would begin from other ratings than they did."""
    keys, times = rated.batch.matches["key"][rated.is_rated].tolist(), rated.batch.times
    stored = MatchRating.objects.filter(generation=live, played_at__range=(times[0], times[-1]))
    means = {key: both for key, *both in stored.values_list("match", "mean_1", "mean_2")}
    replayed = zip(keys, rated.forecasts[rated.is_rated, :2].tolist(), strict=True)
    return sum(key not in altered and means.get(key) != both for key, both in replayed)
