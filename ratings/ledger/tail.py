"""The matches that a change of facts reaches, and rating them again in place. Hold `ratings_lock`."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from django.db.models import Exists, Max, OuterRef, Q
from more_itertools import unique_everseen

from ratings.core.batches import Batch
from ratings.core.days import day_of
from ratings.core.engine import Engine
from ratings.core.knock_on import reached
from ratings.core.ledger import Standings, ends_from_json, rewound
from ratings.core.records import Mode
from ratings.core.seeding import Origin
from ratings.ledger import changes
from ratings.ledger.changes import Touched
from ratings.ledger.facts import (
    RATING_ORDER,
    after,
    read_adjustments,
    read_earlier_facts,
    read_humans,
    read_keyed,
    read_origins,
)
from ratings.ledger.reading import ledger_ends, read_lines
from ratings.ledger.snapshots import mark_snapshots_stale, refresh_snapshots_if_quick
from ratings.ledger.writing import Beginning, erase_matches, write_batch, write_player_ratings
from ratings.models import Generation, IsLive, Match, MatchRating, Participant, Player, PlayerRating

# A longer replay would hold the lock for too long, so it is done as a recalculation.
MOST_MATCHES_IN_PLACE = 2000


@dataclass
class Tail:
    generation: Generation
    # The matches to rate, in order.
    matches: list[int]
    # The matches whose derived rows go, some of which may be gone themselves.
    stale: Collection[int]
    players: set[int]
    # Those of the players whose own facts changed, and who may have lost or gained a past match.
    changed_players: set[int]
    since: datetime | None = None

    @classmethod
    def traced(cls, generation: Generation, touched: Touched) -> "Tail | None":
        """Returns all that the change reaches, or `None` if too much has been played since."""
        players = touched.players
        if touched.since and len(_keys_since(touched.since)) > changes.MOST_MATCHES_TRACED:
            return None
        since = min(filter(None, [touched.since, _first_changed_origin(generation, players)]), default=None)
        if since is None:
            return cls(generation, [], [], players, players)
        later, most = _keys_since(since), changes.MOST_MATCHES_TRACED
        stored = MatchRating.objects.filter(generation=generation, played_at__gte=since)
        rated = set(stored.values_list("match", flat=True)[: most + 1])
        if max(len(later), len(rated)) > most:
            return None
        changed = {*touched.matches} | ({*later} ^ rated)
        reaches_all = changed and generation.model.reads_conditions
        to_rate, everyone = reached(read_humans(later), set(later) if reaches_all else changed, players)
        return cls(generation, to_rate, changed.union(to_rate), everyone, players, since)

    @classmethod
    def of_latest(cls, generation: Generation, touched: Touched) -> "Tail | None":
        """Returns just the new players or the one new result, unless that changes what is rated."""
        if len(touched.matches) > 1 or touched.took_back_a_result:
            return None
        stale = set(touched.matches) - touched.added
        # A marked match's stored lines may be of players whom it no longer lists.
        if stale and generation.stale_marks.filter(match_key__in=stale).exists():
            return None
        tail = cls(generation, touched.matches, stale, set(touched.players), touched.players, touched.since)
        tail.players.update(player for batch in tail.batches for player in batch.seats["player"].tolist())
        if any(map(tail._has_later_lines, tail.batches)):
            return None
        return None if _first_changed_origin(generation, touched.players) else tail

    @classmethod
    def of_marked_latest(cls, generation: Generation) -> "Tail":
        """Returns the marked players and matches that the generation lacks, and that need no rewinding."""
        marks = generation.stale_marks
        rated = MatchRating.objects.filter(generation=generation, match=OuterRef("pk"))
        lacking = Match.objects.filter(~Exists(rated), pk__in=marks.values("match_key"))
        times = dict(lacking.order_by(*RATING_ORDER).values_list("pk", "played_at")[:MOST_MATCHES_IN_PLACE])
        rosters = read_humans(list(times))
        ends = ledger_ends(generation, {human for _, humans in rosters for human in humans})
        latest = {}
        for match, humans in rosters:
            last_rated = _last_rated_at(ends, humans)
            if last_rated is None or last_rated < times[match]:
                latest[match] = humans
        listed = PlayerRating.objects.filter(generation=generation, player=OuterRef("pk"))
        newcomers = Player.objects.filter(~Exists(listed), pk__in=marks.values("player"))
        players = set(newcomers.values_list("pk", flat=True)).union(*latest.values())
        since = min((times[match] for match in latest), default=None)
        return cls(generation, list(latest), [], players, set(), since)

    @cached_property
    def batches(self) -> list[Batch]:
        return list(read_keyed(self.matches))

    @cached_property
    def stored_ends(self) -> Standings:
        return {player: ends_from_json(ends) for player, ends, *_ in self._stored if ends}

    def rewound_engine(self) -> Engine:
        """Returns an engine that stands where these players did before the tail."""
        generation = self.generation
        undone = read_lines(generation, Q(match__among=self.stale)) if self.stale else ()
        resumed = rewound(self.stored_ends, undone)
        origins = read_origins(generation.rules, generation.cutover, self.players - resumed.keys())
        adjustments = read_adjustments(generation.rules, self.players)
        engine = Engine(
            generation.rules, origins, generation.cutover, adjustments, resumed, credits=generation.credits
        )
        if generation.model.reads_conditions:
            for mode, *first in unique_everseen(self._places(), key=lambda place: place[0]):
                engine.conditions.remember(mode, read_earlier_facts(mode, *first))
        return engine

    def replay(self) -> None:
        generation, engine = self.generation, self.rewound_engine()
        beginnings, last_played = {}, _last_played(self.changed_players)
        for player, _, origin, first_rated_at, last_played_at in self._stored:
            beginnings[player] = Beginning(Origin.from_json(origin), first_rated_at)
            if last_played_at and player not in self.changed_players:
                last_played[player] = last_played_at

        erase_matches(generation, self.stale)
        for batch in self.batches:
            write_batch(generation, engine.play(batch))
            for player, at in batch.last_played().items():
                last_played[player] = max(at, last_played.get(player, at))
        PlayerRating.objects.filter(generation=generation, player__among=self.players).delete()
        # Only a change of their own can have hidden someone or made them an alias, who has no rating.
        shown = dict(Player.objects.filter(pk__among=self.changed_players).values_list("pk", "merged_into"))
        if len(shown) < len(self.changed_players):
            Generation.note_a_departure()
        people = (self.players - self.changed_players).union(key for key in shown if shown[key] is None)
        write_player_ratings(generation, engine, sorted(people), beginnings, last_played)
        if self.since:
            mark_snapshots_stale(generation, day_of(self.since))

    @cached_property
    def _stored(self) -> list[Any]:
        fields = ("ledger_ends", "origin_record", "first_rated_at", "last_played_at")
        return _stored_ratings(self.generation, self.players, *fields)

    def _places(self) -> Iterator[tuple[Any, ...]]:
        """Gives each match's mode, time and id."""
        for batch in self.batches:
            yield from zip(batch.matches["mode"].tolist(), batch.times, batch.match_ids, strict=True)

    def _has_later_lines(self, batch: Batch) -> bool:
        """Says whether anyone in a batch of one match has already been rated for a later one.

        Under rules that read a mode's conditions, any later match of the mode counts.
        """
        humans, played_at = set(batch.seats["player"].tolist()), batch.times[0]
        if self.generation.model.reads_conditions:
            later = Match.objects.filter(after(played_at, batch.match_ids[0]), mode=batch.matches["mode"][0])
            if later.filter(winner__isnull=False).exists():
                return True
        last_rated = _last_rated_at(self.stored_ends, humans)
        if last_rated != played_at:
            return last_rated is not None and last_rated > played_at
        tied = Q(played_at=played_at, match__external_id__gt=batch.match_ids[0])
        return any(
            humans.intersection(lines.terms["player"]) for lines in list(read_lines(self.generation, tied))
        )


def replay_marked_tail(generation: Generation) -> int | None:
    """Returns how many matches it replayed, or `None` if they are too many and it did nothing."""
    marked = changes.marked_changes(generation)
    if marked is None:
        return 0
    tail = Tail.traced(generation, marked)
    if tail is None or len(tail.matches) > MOST_MATCHES_IN_PLACE:
        return None
    tail.replay()
    generation.stale_marks.all().delete()
    if tail.since:
        refresh_snapshots_if_quick(generation)
    return len(tail.matches)


def _last_rated_at(ends: Standings, players: Collection[int]) -> datetime | None:
    times = (end.rated_at for player in players for end in ends.get(player, {}).values())
    return max(filter(None, times), default=None)


def _first_changed_origin(generation: Generation, players: Collection[int]) -> datetime | None:
    """Finds when the first ledger begins whose start a new level report or a merge has changed."""
    stored = _stored_ratings(generation, players, "first_rated_at", "origin_record")
    begun = {player: (at, Origin.from_json(origin)) for player, at, origin in stored if at}
    if not begun:
        return None
    origins = read_origins(generation.rules, generation.cutover, begun)
    return min(
        (at for player, (at, origin) in begun.items() if origins.of(player, at) != origin), default=None
    )


def _keys_since(since: datetime) -> list[int]:
    later = Match.objects.filter(played_at__gte=since).order_by(*RATING_ORDER)
    return list(later.values_list("pk", flat=True)[: changes.MOST_MATCHES_TRACED + 1])


def _stored_ratings(generation: Generation, players: Collection[int], *fields: str) -> list[Any]:
    stored = PlayerRating.objects.filter(generation=generation, player__among=players)
    return list(stored.values_list("player", *fields))


def _last_played(players: Collection[int]) -> dict[int, datetime]:
    theirs = Participant.objects.filter(IsLive("match__imported_by"), player__among=players)
    return dict(
        theirs.exclude(match__mode=Mode.CUSTOM).values_list("player").annotate(Max("match__played_at"))
    )
