"""New accounts that win more than forecast, with an impact far beyond other new accounts'."""

from collections.abc import Iterator, Sequence
from math import erfc, sqrt
from statistics import NormalDist, median
from typing import NamedTuple

import numpy as np

from matchmaking.core.leads.chance import Tally
from matchmaking.core.leads.findings import Finding, LeadKind, latest_matches, shortlist
from matchmaking.core.leads.plays import decided
from ratings.core.ledger import Array
from ratings.core.numbers import mean
from ratings.core.scoring import Sums

FIRST_MATCHES, MIN_MATCHES = 20, 8
# When the records begin, every veteran looks like a new account.
OPENING_MATCHES = 50
MIN_PEERS = 20
MIN_EXTRA_WINS = 1.0
MAD_PER_DEVIATION = NormalDist().inv_cdf(0.75)


class _Debut(NamedTuple):
    is_newcomer: bool
    matches: int
    wins: Tally
    impacts: list[float]
    telling: tuple[int, ...]

    @property
    def has_stats(self) -> bool:
        return len(self.impacts) >= MIN_MATCHES

    def describe_wins(self) -> str:
        return (
            f"Won {self.wins.hits} of their first {self.matches} rated matches, "
            f"where the win chances gave {self.wins.expected:.1f}."
        )


class _Peers(NamedTuple):
    """Impact in first matches: its centre, its variance between players, and from match to match."""

    centre: float
    talent: float
    luck: float

    @classmethod
    def of(cls, debuts: Sequence[_Debut]) -> "_Peers":
        # Medians, so that the smurfs do not widen the range that they are measured against.
        means = [mean(debut.impacts) for debut in debuts]
        centre = median(means)
        spread = median(abs(value - centre) for value in means) / MAD_PER_DEVIATION
        luck = mean([Sums.of(debut.impacts).variance for debut in debuts])
        from_luck = mean([luck / len(debut.impacts) for debut in debuts])
        return cls(centre, max(0.0, spread**2 - from_luck), luck)

    def p_value(self, impacts: Sequence[float]) -> float:
        """More matches rule out luck, but never natural talent."""
        deviation = sqrt(self.talent + self.luck / len(impacts))
        return erfc((mean(impacts) - self.centre) / deviation / sqrt(2)) / 2 if deviation else 1.0


class Smurfs:
    def __init__(self) -> None:
        self._debuts: dict[int, _Debut] = {}

    def see(self, player: int, career: Array) -> None:
        first = career.compress(career["number"] <= FIRST_MATCHES)
        if len(first) < MIN_MATCHES:
            return
        no_draws = decided(first)
        self._debuts[player] = _Debut(
            is_newcomer=first["number"][0] == 1 and first["place"][0] >= OPENING_MATCHES,
            matches=len(first),
            wins=Tally.of(no_draws["won"], no_draws["win_chance"]),
            impacts=first["impact"][~np.isnan(first["impact"])].tolist(),
            telling=latest_matches(first[first["won"] == 1]),
        )

    def findings(self) -> Iterator[Finding]:
        with_stats = [debut for debut in self._debuts.values() if debut.has_stats]
        peers = _Peers.of(with_stats) if len(with_stats) >= MIN_PEERS else None
        p_values = {
            player: _p_value(debut, peers) for player, debut in self._debuts.items() if debut.is_newcomer
        }
        for player, strength in shortlist(p_values).items():
            debut = self._debuts[player]
            evidence = f"{debut.describe_wins()} {_describe_impact(debut, peers)}"
            yield Finding(LeadKind.SMURF, (player,), evidence, debut.matches, strength, debut.telling)


def _p_value(debut: _Debut, peers: _Peers | None) -> float:
    if not (peers and debut.has_stats):
        return debut.wins.p_value
    # Skill drives both wins and impact, so they are not two pieces of evidence. Wins only confirm.
    return peers.p_value(debut.impacts) if debut.wins.hits >= debut.wins.expected + MIN_EXTRA_WINS else 1.0


def _describe_impact(debut: _Debut, peers: _Peers | None) -> str:
    if not (peers and debut.has_stats):
        return "There are too few stats to judge their impact."
    return (
        f"Their impact averaged {mean(debut.impacts):.2f}, and a typical new account's is {peers.centre:.2f}."
    )
