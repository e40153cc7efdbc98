"""Who does something far more often than everyone else."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from matchmaking.core.leads.chance import Habit
from matchmaking.core.leads.findings import Finding, LeadKind, latest_matches, shortlist
from ratings.core.ledger import Array


class Habits:
    def __init__(self) -> None:
        self.everyone = Habit()
        self.of: dict[int, Habit] = defaultdict(Habit)
        self._telling: dict[int, tuple[int, ...]] = {}

    def add(self, player: int, plays: Array, hits: Array) -> None:
        """`plays` are all of the player's in which it could have happened."""
        habit = self.of[player] = Habit(int(hits.sum()), len(hits))
        self.everyone = Habit(self.everyone.hits + habit.hits, self.everyone.trials + habit.trials)
        self._telling[player] = latest_matches(plays[hits])

    def findings(
        self, kind: LeadKind, least: Habit, describe: Callable[[Habit, float], str]
    ) -> Iterator[Finding]:
        """Lists those with at `least` so many hits and trials. `describe` also gets everyone else's rate."""
        p_values = {
            player: habit.p_value(self.everyone) if habit.hits >= least.hits else 1.0
            for player, habit in self.of.items()
            if habit.trials >= least.trials
        }
        for player, strength in shortlist(p_values).items():
            habit = self.of[player]
            evidence = describe(habit, self.everyone.rate_without(habit))
            yield Finding(kind, (player,), evidence, habit.trials, strength, self._telling[player])
