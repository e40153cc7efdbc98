"""Players who leave matches far more often than everyone else."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from matchmaking.core.leads.chance import Habit
from matchmaking.core.leads.findings import Finding, LeadKind, shortlist, with_latest
from matchmaking.core.leads.plays import Play

MIN_MATCHES, MIN_LEAVES = 10, 3


class Leaving:
    def __init__(self) -> None:
        self._everyone = Habit()
        self._habits: dict[int, Habit] = defaultdict(Habit)
        self._telling: dict[int, tuple[int, ...]] = defaultdict(tuple)

    def see(self, plays: Sequence[Play]) -> None:
        for play in plays:
            self._everyone.add(play.left)
            self._habits[play.player].add(play.left)
            if play.left:
                self._telling[play.player] = with_latest(self._telling[play.player], play.match)

    def findings(self) -> Iterator[Finding]:
        p_values = {
            player: habit.p_value(self._everyone) if habit.hits >= MIN_LEAVES else 1.0
            for player, habit in self._habits.items()
            if habit.trials >= MIN_MATCHES
        }
        for player, strength in shortlist(p_values).items():
            habit = self._habits[player]
            evidence = (
                f"Left {habit.hits} of {habit.trials} rated matches ({habit.hits / habit.trials:.0%}). "
                f"Other players leave about {self._everyone.rate_without(habit):.1%}."
            )
            yield Finding(
                LeadKind.LEAVING, (player,), evidence, habit.trials, strength, self._telling[player]
            )
