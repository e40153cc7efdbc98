"""Many matches as arrays, which is how they are read, rated, checked and stored."""

import hashlib
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache
from itertools import compress, pairwise
from math import isnan, nan
from typing import NamedTuple

import numpy as np
from more_itertools import chunked

from ratings.core.catalogue import AnyRules, model_of
from ratings.core.eligibility import obstacles
from ratings.core.ledger import Array, Lines, microseconds
from ratings.core.records import MAX_MODE_KEY, SIDES, TEAM_MODES, Appearance, MatchRecord, Mode

MATCHES_PER_BATCH = 10_000
NO_WINNER = -1
STATS = ("exiles", "assists", "times_exiled", "damage")
MATCH = np.dtype(
    [
        *((name, "i8") for name in ("key", "at", "winner", "humans")),
        ("mode", f"U{MAX_MODE_KEY}"),
        ("team_1_score", "f8"),
        ("team_2_score", "f8"),
        ("map", "i8"),
        # `Conditions` works these out from earlier matches.
        *((name, "f8") for name in ("margin", "side_edge", "map_edge")),
        # The engine works this out from its credits.
        ("head_start", "f8"),
        # Stats are fair when they were all against humans and no bot played.
        *((name, "?") for name in ("rated_mode", "had_bots", "pvp_stats", "fair_stats", "voided")),
        ("winners_first", "?"),
    ],
    align=True,
)
# A seat is one human's line of a scoreboard. A team, party or placement of 0 is none, and a stat may be NaN.
SEAT = np.dtype(
    [
        ("player", "i8"),
        *((name, "f8") for name in (*STATS, "score")),
        *((name, "i4") for name in ("team", "party", "placement")),
        *((name, "?") for name in ("left", "joined_late")),
    ],
    align=True,
)


@lru_cache(maxsize=4096)
def map_number(name: str) -> int:
    """The number is the same in every process, whatever the letter case, and 0 for no map."""
    return int.from_bytes(hashlib.sha256(name.casefold().encode()).digest()[:7]) if name else 0


@dataclass(frozen=True)
class Batch:
    """`matches` are in rating order, and `seats` holds the humans of one after another."""

    match_ids: Sequence[str]
    times: Sequence[datetime]
    matches: Array
    seats: Array
    # Each seat's class, where those were read.
    classes: Array | None = None

    @classmethod
    def of(cls, records: Sequence[MatchRecord], rated_modes: Container[str] = TEAM_MODES) -> "Batch":
        matches = [
            (
                *(m.key, microseconds(m.played_at), NO_WINNER if m.winner is None else m.winner),
                *(len(m.humans), m.mode, m.team_1_score, m.team_2_score, map_number(m.map or "")),
                *(nan, 0, 0, 0, m.mode in rated_modes),
                *(m.had_bots, m.pvp_stats, m.pvp_stats and not m.had_bots, m.voided, m.winners_first),
            )
            for m in records
        ]
        humans = [human for match in records for human in match.humans]
        seats = [
            (
                *(h.player, h.exiles, h.assists, h.times_exiled, h.damage, h.score),
                *(h.team or 0, 0 if h.party is None else h.party or -1, h.placement or 0),
                *(h.left, h.joined_late),
            )
            for h in humans
        ]
        ids, times = [m.match_id for m in records], [m.played_at for m in records]
        classes = np.array([human.player_class or "" for human in humans], object)
        return cls(ids, times, np.array(matches, MATCH), np.array(seats, SEAT), classes)

    def records(self) -> Iterator[MatchRecord]:
        """The records have no map, because a batch keeps only a number for it."""
        classes = [None] * len(self.seats) if self.classes is None else self.classes.tolist()
        humans = []
        for seat, played_as in zip(self.seats.tolist(), classes, strict=True):
            player, *counts, damage, score, team, party, placement, left, joined_late = seat
            stats: list[float | None] = [None if isnan(count) else int(count) for count in counts]
            stats.append(None if isnan(damage) else damage)
            rest = (left, joined_late, placement or None, played_as or None, None if isnan(score) else score)
            humans.append(Appearance._make((player, team or None, party or None, *stats, *rest)))
        facts = self.matches[["key", "mode", "winner", "had_bots", "pvp_stats", "voided"]].tolist()
        scores = self.matches[["team_1_score", "team_2_score"]].tolist()
        for n, (key, mode, winner, *flags) in enumerate(facts):
            flags += [None if isnan(score) else score for score in scores[n]]
            own = tuple(humans[self.bounds[n] : self.bounds[n + 1]])
            winner = None if winner == NO_WINNER else winner
            record = MatchRecord(key, self.match_ids[n], self.times[n], mode, winner, own, *flags)
            yield record._replace(winners_first=True) if self.matches["winners_first"][n] else record

    @cached_property
    def bounds(self) -> Array:
        """Match `n` has the seats from `bounds[n]` to `bounds[n + 1]`."""
        return np.concatenate([[0], np.cumsum(self.matches["humans"])])

    @cached_property
    def owner(self) -> Array:
        """Gives each seat's match, by its place in the batch."""
        return np.repeat(np.arange(len(self.matches)), self.matches["humans"])

    @cached_property
    def side_sizes(self) -> tuple[Array, Array]:
        teams = np.ascontiguousarray(self.seats["team"])
        size_1, size_2 = (np.diff(np.flatnonzero(teams == side).searchsorted(self.bounds)) for side in SIDES)
        return size_1, size_2

    def per_match(self, of_seats: Array) -> Array:
        return np.bincount(self.owner, of_seats, len(self.matches))

    def side_means(self, of_seats: Array) -> tuple[Array, Array]:
        """The mean of an empty side is 0."""
        mean_1, mean_2 = (
            self.per_match(of_seats * (self.seats["team"] == side)) / np.maximum(size, 1)
            for side, size in zip(SIDES, self.side_sizes, strict=True)
        )
        return mean_1, mean_2

    def spans(self) -> Iterator[tuple[int, int]]:
        return pairwise(self.bounds.tolist())

    def where(self, chosen: Array) -> "Batch":
        """`chosen` says of each match whether to keep it."""
        ids, times = list(compress(self.match_ids, chosen)), list(compress(self.times, chosen))
        seats = chosen[self.owner]
        classes = None if self.classes is None else self.classes[seats]
        return Batch(ids, times, self.matches[chosen], self.seats[seats], classes)

    def last_played(self) -> dict[int, datetime]:
        """Gives the time of each player's latest match. Custom Match counts in no statistic."""
        counted = (self.matches["mode"] != Mode.CUSTOM)[self.owner]
        players, latest = np.unique(self.seats["player"][counted][::-1], return_index=True)
        matches = self.owner[counted][::-1][latest].tolist()
        return {player: self.times[match] for player, match in zip(players.tolist(), matches, strict=True)}

    def why_unrated(self, cutover: datetime | None) -> Array:
        """Gives each match's `Unrated` reason, or "" for one that is rated."""
        matches = self.matches
        found = obstacles(
            voided=matches["voided"],
            rated_mode=matches["rated_mode"],
            has_winner=matches["winner"] != NO_WINNER,
            humans=matches["humans"],
            side_sizes=self.side_sizes,
            is_early=matches["at"] < (microseconds(cutover) if cutover else -np.inf),
        )
        first_found = np.select(list(found.values()), range(1, len(found) + 1), 0)
        return np.array(["", *map(str, found)])[first_found]


class RatedBatch(NamedTuple):
    """`forecasts` has a row for each match and `terms` for each seat. Both are NaN where unrated."""

    batch: Batch
    unrated: Array
    forecasts: Array
    terms: Array
    # It has `SCORE_TERMS` for each seat, if the rules read scores or sides.
    score_terms: Array | None = None

    @property
    def is_rated(self) -> Array:
        return self.unrated == ""

    def where(self, chosen: Array) -> "RatedBatch":
        if chosen.all():
            return self
        seats = chosen[self.batch.owner]
        terms = self.terms[seats], None if self.score_terms is None else self.score_terms[seats]
        return RatedBatch(self.batch.where(chosen), self.unrated[chosen], self.forecasts[chosen], *terms)

    def only_rated(self) -> "RatedBatch":
        return self.where(self.is_rated)

    def lines(self, rules: AnyRules) -> Lines:
        batch, _, _, terms, _ = self.only_rated()
        matches, owner = batch.matches, batch.owner
        pools = matches["mode"][owner] if model_of(rules).rates_per_mode else np.zeros(len(owner), "U1")
        return Lines(terms, matches["key"][owner], matches["at"][owner], pools)


def in_order(batches: Sequence[Batch]) -> Batch:
    """Makes one batch of the matches of several, in rating order."""
    ids, times = [i for b in batches for i in b.match_ids], [at for b in batches for at in b.times]
    matches, seats = np.concatenate([b.matches for b in batches]), np.concatenate([b.seats for b in batches])
    order = sorted(range(len(ids)), key=lambda n: (times[n], ids[n]))
    places = np.argsort(order).repeat(matches["humans"])
    seats = seats[places.argsort(kind="stable")]
    return Batch([ids[n] for n in order], [times[n] for n in order], matches[order], seats)


def with_other_versions(
    batches: Iterable[Batch], keys: Sequence[int], others: Sequence[Batch]
) -> Iterator[Batch]:
    """Takes the matches with these keys out of a history, and puts the `others` into their places in time."""
    waiting = in_order([Batch.of([]), *others])
    for batch in batches:
        last = batch.times[-1], batch.match_ids[-1]
        is_due = np.array(
            [place <= last for place in zip(waiting.times, waiting.match_ids, strict=True)], bool
        )
        kept = ~np.isin(batch.matches["key"], keys)
        if is_due.any() or not kept.all():
            batch, waiting = in_order([batch.where(kept), waiting.where(is_due)]), waiting.where(~is_due)
        if batch.times:
            yield batch
    if waiting.times:
        yield waiting


def batches_of(records: Iterable[MatchRecord]) -> Iterator[Batch]:
    return map(Batch.of, chunked(records, MATCHES_PER_BATCH))
