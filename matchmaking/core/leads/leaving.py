"""Players who leave matches far more often than everyone else."""

from collections.abc import Iterator

from matchmaking.core.leads.chance import Habit
from matchmaking.core.leads.findings import Finding, LeadKind
from matchmaking.core.leads.habits import Habits
from ratings.core.ledger import Array

LEAST_LEAVING = Habit(hits=3, trials=10)


class Leaving:
    def __init__(self) -> None:
        self._habits = Habits()

    def see(self, player: int, career: Array) -> None:
        self._habits.add(player, career, career["left"] == 1)

    def findings(self) -> Iterator[Finding]:
        return self._habits.findings(LeadKind.LEAVING, LEAST_LEAVING, _describe)


def _describe(leaves: Habit, usual_rate: float) -> str:
    return (
        f"Left {leaves.hits} of {leaves.trials} rated matches ({leaves.hits / leaves.trials:.0%}). "
        f"Other players leave about {usual_rate:.1%}."
    )
