"""Two signs of deliberate losing: losses far below one's own form, and a run that no forecast explains."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import exp, log
from typing import NamedTuple

from matchmaking.core.leads.chance import Habit
from matchmaking.core.leads.findings import Finding, LeadKind, shortlist, with_latest
from matchmaking.core.leads.habits import Habits
from matchmaking.core.leads.plays import SLUMP_SHARE, Play

LEAST_SLUMPING = Habit(hits=4, trials=8)
MIN_RUN_MATCHES = 10
# A run is scored against a player who gives away this share of their matches.
THROWN_SHARE = 0.7


class Slumps:
    """A weak player is weak every night. One who throws is far below their own level, in some losses."""

    def __init__(self) -> None:
        self.habits = Habits()

    def see(self, plays: Sequence[Play]) -> None:
        for play in plays:
            if play.won is False and play.slumped is not None:
                self.habits.add(play, play.slumped)

    def findings(self) -> Iterator[Finding]:
        return self.habits.findings(LeadKind.THROWING, LEAST_SLUMPING, _describe_slumps)


def _describe_slumps(slumps: Habit, usual_rate: float) -> str:
    return (
        f"In {slumps.hits} of {slumps.trials} losses, "
        f"had under {SLUMP_SHARE:.0%} of the impact they have on a good day. "
        f"Other players fall that far in about {usual_rate:.0%} of losses."
    )


class _Run(NamedTuple):
    log_ratio: float = 0.0
    matches: int = 0
    losses: int = 0
    expected_losses: float = 0.0
    telling: tuple[int, ...] = ()

    def extended(self, play: Play) -> "_Run":
        """A run that fits honest play at least as well as throwing is over."""
        loss_chance, lost = 1 - play.win_chance, not play.won
        ratio = 1 - THROWN_SHARE + (THROWN_SHARE / max(loss_chance, 0.01) if lost else 0.0)
        if (log_ratio := self.log_ratio + log(ratio)) <= 0:
            return _NO_RUN
        telling = with_latest(self.telling, play.match) if lost else self.telling
        expected = self.expected_losses + loss_chance
        return _Run(log_ratio, self.matches + 1, self.losses + lost, expected, telling)


_NO_RUN = _Run()


@dataclass(slots=True)
class _Career:
    matches: int = 0
    current: _Run = _NO_RUN
    worst: _Run = _NO_RUN

    @property
    def p_value(self) -> float:
        # An honest run ever reaches a likelihood ratio of r with chance 1/r at most, and every match
        # could have begun one.
        return min(1.0, self.matches * exp(-self.worst.log_ratio))


class LosingRuns:
    """Each player's worst stretch of results (a CUSUM). It needs no stats."""

    def __init__(self) -> None:
        self._careers: dict[int, _Career] = defaultdict(_Career)

    def see(self, plays: Sequence[Play]) -> None:
        for play in plays:
            if play.won is None:
                continue
            career = self._careers[play.player]
            career.matches += 1
            career.current = run = career.current.extended(play)
            if run.log_ratio > career.worst.log_ratio:
                career.worst = run

    def findings(self) -> Iterator[Finding]:
        p_values = {p: c.p_value for p, c in self._careers.items() if c.matches >= MIN_RUN_MATCHES}
        for player, strength in shortlist(p_values).items():
            run = self._careers[player].worst
            evidence = (
                f"Lost {run.losses} of {run.matches} matches in one stretch, "
                f"where the win chances gave {run.expected_losses:.1f} losses."
            )
            yield Finding(LeadKind.THROWING, (player,), evidence, run.matches, strength, run.telling)
