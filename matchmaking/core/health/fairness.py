"""Whether the win chances come true: overall, and for each kind of side."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from typing import NamedTuple

import numpy as np

from matchmaking.core.batch_parties import Parties
from matchmaking.core.health.sum_tables import Row, SumTable, tabulate, total
from ratings.core.batches import Batch, RatedBatch
from ratings.core.days import DATED_FROM_MICROSECONDS
from ratings.core.ledger import INSTANT, Array
from ratings.core.records import Winner
from ratings.core.scoring import ENOUGH, Estimate, share_estimate

RETURNING_AFTER = timedelta(days=28)
FAVOURITE_BINS = 10
_BAND_WIDTH = 0.5 / FAVOURITE_BINS
_BANDS = [f"{0.5 + n * _BAND_WIDTH:.0%} to {0.5 + (n + 1) * _BAND_WIDTH:.0%}" for n in range(FAVOURITE_BINS)]
_PARTY_SIZES = ("Parties of 2", "Parties of 3", "Parties of 4 or more")


class Record(NamedTuple):
    """How often a kind of side won, beside how often it was expected to."""

    label: str
    expected: float
    actual: Estimate

    @property
    def verdict(self) -> str:
        if self.actual.n < ENOUGH:
            return "too few matches to tell"
        if self.actual.low <= self.expected <= self.actual.high:
            return "as expected"
        return "wins more than expected" if self.actual.value > self.expected else "wins less than expected"


class Groups:
    """Sums up the results of the side that had more of each kind of player. Give it batches in order."""

    def __init__(self, provisional_matches: int, mode_labels: Mapping[str, str]) -> None:
        self._provisional_matches, self._mode_labels = provisional_matches, mode_labels
        self._last_played: dict[int, int] = {}

    def sums(self, rated: RatedBatch, cell: Array) -> dict[int, SumTable]:
        names: list[str] = []
        matches, groups, signs = [], [], []
        for own_names, match, group, sign in self._members(rated):
            matches.append(match)
            groups.append(np.broadcast_to(len(names) + group, match.shape))
            signs.append(sign)
            names += own_names
        keys, key = np.unique(
            np.concatenate(matches) * len(names) + np.concatenate(groups), return_inverse=True
        )
        lead = np.bincount(key, np.concatenate(signs), len(keys))
        return _results(rated, cell, *np.divmod(keys, len(names)), names, lead)

    def _members(self, rated: RatedBatch) -> Iterator[tuple[Sequence[str], Array, Array | int, Array]]:
        """Gives names of groups, then each member's match, group and sign, which is 1 for side 1."""
        batch, matches = rated.batch, np.arange(len(rated.unrated))
        owner, sign = batch.owner, np.where(batch.seats["team"] == 1, 1, -1)
        yield ["Side 1"], matches, 0, np.ones(len(matches))
        yield ["The short side"], matches, 0, -np.subtract(*batch.side_sizes)
        is_new, is_back = rated.terms["number"] <= self._provisional_matches, self._are_returning(batch)
        yield ["Newcomers"], owner[is_new], 0, sign[is_new]
        yield ["Returning players"], owner[is_back], 0, sign[is_back]

        parties = Parties.of(batch, batch.seats["party"])
        size = np.clip(parties.size, 2, 4)
        party_sign = np.where(parties.team == 1, 1, -1) * (parties.size > 1)
        yield _PARTY_SIZES, parties.match, size - 2, party_sign
        modes, mode = np.unique(batch.matches["mode"], return_inverse=True)
        favourites = [f"The favourite in {self._mode_labels.get(name, name)}" for name in modes.tolist()]
        yield favourites, matches, mode, np.sign(rated.forecasts[:, 2] - 0.5)

        if batch.classes is not None:
            classed = np.flatnonzero(batch.classes != "")
            written = batch.classes[classed].tolist()
            titles = sorted({name.title() for name in set(written)})
            places = {name: titles.index(name.title()) for name in set(written)}
            group = np.array([places[name] for name in written], int)
            yield [f"Class: {title}" for title in titles], owner[classed], group, sign[classed]

    def _are_returning(self, batch: Batch) -> Array:
        """Each player's seats are put together, so that a seat follows that of their match before."""
        order = batch.seats["player"].argsort(kind="stable")
        players, times = batch.seats["player"][order], batch.matches["at"][batch.owner][order]
        firsts = np.flatnonzero(np.diff(players, prepend=-1))
        lasts, keys = np.roll(firsts, -1) - 1, players[firsts].tolist()
        previous = np.roll(times, 1)
        previous[firsts] = [self._last_played.get(player, 0) for player in keys]
        self._last_played.update(zip(keys, times[lasts].tolist(), strict=True))
        # Nobody knows how long ago a match with no date was.
        is_back = (previous >= DATED_FROM_MICROSECONDS) & (times - previous >= RETURNING_AFTER // INSTANT)
        return is_back[order.argsort()]


def band_sums(rated: RatedBatch, cell: Array) -> dict[int, SumTable]:
    """Sums up the results of the favourites, in bands of their chance."""
    lead = rated.forecasts[:, 2] - 0.5
    band = np.minimum(FAVOURITE_BINS - 1, (abs(lead) / _BAND_WIDTH).astype(int))
    return _results(rated, cell, np.arange(len(lead)), band, _BANDS, lead)


def record_of(label: str, row: Row) -> Record:
    matches, wins, expected_wins = row
    return Record(label, expected_wins / matches, share_estimate(wins / matches, int(matches)))


def records(sums: SumTable) -> list[Record]:
    """Takes the sums of groups or of bands. Classes come last."""
    return [record_of(label, sums[label]) for label in sorted(sums, key=lambda g: (g.startswith("Class"), g))]


def overall(bands: SumTable) -> Record | None:
    """Adds up the favourites of every band."""
    return record_of("Favourites", total(bands.values())) if bands else None


def _results(
    rated: RatedBatch, cell: Array, match: Array, group: Array, names: Sequence[str], lead: Array
) -> dict[int, SumTable]:
    """A group is on side 1 in a match where its `lead` is above 0. Draws are left out."""
    winner, chance = rated.batch.matches["winner"][match], rated.forecasts[match, 2]
    counts = (lead != 0) & (winner != Winner.DRAW)
    won, expected = winner == np.where(lead > 0, 1, 2), np.where(lead > 0, chance, 1 - chance)
    return tabulate(cell[match][counts], group[counts], names, counts[counts], won[counts], expected[counts])
