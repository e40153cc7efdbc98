"""Who does something far more often than everyone else."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from matchmaking.core.leads.chance import Habit
from matchmaking.core.leads.findings import Finding, LeadKind, shortlist, with_latest
from matchmaking.core.leads.plays import Play


class Habits:
    def __init__(self) -> None:
        self.everyone = Habit()
        self.of: dict[int, Habit] = defaultdict(Habit)
        self._telling: dict[int, tuple[int, ...]] = defaultdict(tuple)

    def add(self, play: Play, hit: bool) -> None:
        self.everyone.add(hit)
        self.of[play.player].add(hit)
        if hit:
            self._telling[play.player] = with_latest(self._telling[play.player], play.match)

    def findings(
        self, kind: LeadKind, least: Habit, describe: Callable[[Habit, float], str]
    ) -> Iterator[Finding]:
        """Of those with at `least` so many hits and trials. `describe` also gets everyone else's rate."""
        p_values = {
            player: habit.p_value(self.everyone) if habit.hits >= least.hits else 1.0
            for player, habit in self.of.items()
            if habit.trials >= least.trials
        }
        for player, strength in shortlist(p_values).items():
            habit = self.of[player]
            evidence = describe(habit, self.everyone.rate_without(habit))
            yield Finding(kind, (player,), evidence, habit.trials, strength, self._telling[player])
