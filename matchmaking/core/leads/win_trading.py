"""Regular opponents whose results follow a script: one always wins, or they take turns."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from matchmaking.core.leads.chance import Habit, Tally, at_least, both
from matchmaking.core.leads.findings import TELLING_MATCHES, Finding, LeadKind, shortlist
from matchmaking.core.leads.habits import Habits
from matchmaking.core.leads.plays import SLUMP_SHARE, UNKNOWN, decided
from ratings.core.ledger import Array

MIN_MEETINGS = 8

Pair = tuple[int, int]


class _Rivalry(NamedTuple):
    """A rivalry is seen from the first player, who has the lower key."""

    pair: Pair
    wins: Tally
    turns: Tally
    # How often each slumped in losing to the other.
    slumps: tuple[Habit, Habit]
    telling: tuple[int, ...]

    def describe(self, scripts: Sequence[Tally]) -> str:
        script = min(scripts, key=lambda tally: tally.p_value)
        if script.p_value == 1:
            results = f"They met {self.wins.trials} times, with ordinary results."
        elif script is self.turns:
            results = (
                f"The winner changed in {script.hits} of their {script.trials} rematches, "
                f"where the win chances gave {script.expected:.1f}."
            )
        else:
            results = (
                f"One of them won {script.hits} of their {script.trials} meetings, "
                f"where the win chances and their other results gave {script.expected:.1f}."
            )
        slumps = sum(habit.hits for habit in self.slumps)
        if not slumps:
            return results
        return (
            f"{results} In {slumps} of them, the loser had under {SLUMP_SHARE:.0%} of their good-day impact."
        )


class WinTrading:
    def __init__(self, plays: Array, slumps: Habits) -> None:
        self._plays, self._slumps = plays, slumps
        self._wins: dict[int, Tally] = {}
        self._rivalries: dict[Pair, _Rivalry] = {}

    def see(self, player: int, career: Array) -> None:
        plays = decided(career)
        self._wins[player] = Tally.of(plays["won"], plays["win_chance"])
        if len(plays) < MIN_MEETINGS:
            return
        # A meeting is one of the player's plays together with an opponent's in the same match.
        own = np.arange(len(plays)).repeat(plays["opponents"])
        theirs = plays["first_opponent"][own] + np.arange(len(own)) - own.searchsorted(own)
        opponents = self._plays["player"][theirs]
        # Only a rival with a higher key counts, so that each pair comes up once.
        rivals, met = np.unique(opponents[opponents > player], return_counts=True)
        is_regular = met >= MIN_MEETINGS
        if is_regular.any():
            chosen = np.flatnonzero(np.isin(opponents, rivals[is_regular]))
            chosen = chosen[opponents[chosen].argsort(kind="stable")]
            their_slumps = self._plays["slumped"][theirs[chosen]]
            self._add(player, rivals[is_regular], met[is_regular], plays[own[chosen]], their_slumps)

    def findings(self) -> Iterator[Finding]:
        p_values = {pair: self._p_value(rivalry) for pair, rivalry in self._rivalries.items()}
        for pair, strength in shortlist(p_values).items():
            rivalry = self._rivalries[pair]
            evidence = rivalry.describe(self._scripts(rivalry))
            yield Finding(
                LeadKind.WIN_TRADING, pair, evidence, rivalry.wins.trials, strength, rivalry.telling
            )

    def _add(self, player: int, rivals: Array, met: Array, plays: Array, their_slumps: Array) -> None:
        """`plays` holds the player's meetings with one rival after another."""
        starts, won, chance = met.cumsum() - met, plays["won"] == 1, plays["win_chance"]
        is_rematch, won_last = np.ones(len(plays), bool), np.roll(won, 1)
        is_rematch[starts] = False
        chances = (chance, is_rematch * np.where(won_last, 1 - chance, chance))
        counts = (
            *(won, is_rematch & (won != won_last)),
            *(~won & (plays["slumped"] == 1), ~won & (plays["slumped"] != UNKNOWN)),
            *(won & (their_slumps == 1), won & (their_slumps != UNKNOWN)),
        )
        expected = np.add.reduceat(np.array(chances), starts, axis=1).T.tolist()
        counted = np.add.reduceat(np.array(counts, int), starts, axis=1).T.tolist()
        matches = plays["match"].tolist()
        for n, (rival, times, start) in enumerate(
            zip(rivals.tolist(), met.tolist(), starts.tolist(), strict=True)
        ):
            wins, turns, *slumps = counted[n]
            self._rivalries[player, rival] = _Rivalry(
                (player, rival),
                Tally(wins, times, expected[n][0]),
                Tally(turns, times - 1, expected[n][1]),
                (Habit(*slumps[:2]), Habit(*slumps[2:])),
                tuple(matches[start : start + times][-TELLING_MATCHES:]),
            )

    def _scripts(self, rivalry: _Rivalry) -> tuple[Tally, ...]:
        """Tallies how the results fit each script: the first wins, the second wins, they take turns."""
        (first, second), wins, losses = rivalry.pair, rivalry.wins, rivalry.wins.misses()
        # Some players beat the forecast against everybody, which is no sign of a deal with this opponent.
        edge = self._wins[first].surplus_without(wins) - self._wins[second].surplus_without(losses)
        return wins.allowing(edge), losses.allowing(-edge), rivalry.turns

    def _p_value(self, rivalry: _Rivalry) -> float:
        scripts = self._scripts(rivalry)
        scripted = min(1.0, len(scripts) * min(script.p_value for script in scripts))
        losses = sum(habit.trials for habit in rivalry.slumps)
        if not losses:
            return scripted
        expected = sum(
            habit.trials * self._slump_chance(player, habit)
            for player, habit in zip(rivalry.pair, rivalry.slumps, strict=True)
        )
        slumps = sum(habit.hits for habit in rivalry.slumps)
        return both(scripted, at_least(slumps, losses, expected / losses))

    def _slump_chance(self, player: int, against_rival: Habit) -> float:
        """Someone who slumps against everybody is not trading with this opponent."""
        elsewhere = self._slumps.of[player].rate_without(against_rival)
        return max(elsewhere, self._slumps.everyone.rate_without(against_rival))
