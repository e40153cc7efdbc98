"""Two signs of deliberate losing: losses far below one's own form, and a run that no forecast explains."""

from collections.abc import Iterator
from math import exp
from typing import NamedTuple

import numpy as np

from matchmaking.core.leads.chance import Habit, Tally
from matchmaking.core.leads.findings import Finding, LeadKind, latest_matches, shortlist
from matchmaking.core.leads.habits import Habits
from matchmaking.core.leads.plays import SLUMP_SHARE, UNKNOWN, decided
from ratings.core.ledger import Array

LEAST_SLUMPING = Habit(hits=4, trials=8)
MIN_RUN_MATCHES = 10
# A run is scored against a player who gives away this share of their matches.
THROWN_SHARE = 0.7


class Slumps:
    """A weak player is weak every night. One who throws is far below their own level, in some losses."""

    def __init__(self) -> None:
        self.habits = Habits()

    def see(self, player: int, career: Array) -> None:
        losses = career.compress((career["won"] == 0) & (career["slumped"] != UNKNOWN))
        self.habits.add(player, losses, losses["slumped"] == 1)

    def findings(self) -> Iterator[Finding]:
        return self.habits.findings(LeadKind.THROWING, LEAST_SLUMPING, _describe_slumps)


def _describe_slumps(slumps: Habit, usual_rate: float) -> str:
    return (
        f"In {slumps.hits} of {slumps.trials} losses, "
        f"had under {SLUMP_SHARE:.0%} of the impact they have on a good day. "
        f"Other players fall that far in about {usual_rate:.0%} of losses."
    )


class _Run(NamedTuple):
    p_value: float
    losses: Tally
    telling: tuple[int, ...]


class LosingRuns:
    """Finds each player's worst stretch of results (a CUSUM). It needs no stats."""

    def __init__(self) -> None:
        self._worst: dict[int, _Run] = {}

    def see(self, player: int, career: Array) -> None:
        plays = decided(career)
        if len(plays) < MIN_RUN_MATCHES:
            return
        lost, loss_chance = plays["won"] == 0, 1 - plays["win_chance"]
        ratios = 1 - THROWN_SHARE + lost * THROWN_SHARE / np.maximum(loss_chance, 0.01)
        totals = np.concatenate([[0.0], np.log(ratios).cumsum()])
        # A run is over once it fits honest play at least as well as throwing.
        runs = totals - np.minimum.accumulate(totals)
        end = runs.argmax()
        worst = slice(np.flatnonzero(runs[: end + 1] == 0)[-1], end)
        # An honest run ever reaches a likelihood ratio of r with chance 1/r at most, and every match
        # could have begun one.
        p_value = min(1.0, len(plays) * exp(-runs[end]))
        telling = latest_matches(plays[worst][lost[worst]])
        self._worst[player] = _Run(p_value, Tally.of(lost[worst], loss_chance[worst]), telling)

    def findings(self) -> Iterator[Finding]:
        for player, strength in shortlist({p: run.p_value for p, run in self._worst.items()}).items():
            _, losses, telling = self._worst[player]
            evidence = (
                f"Lost {losses.hits} of {losses.trials} matches in one stretch, "
                f"where the win chances gave {losses.expected:.1f} losses."
            )
            yield Finding(LeadKind.THROWING, (player,), evidence, losses.trials, strength, telling)
