from collections.abc import Iterable, Sequence
from typing import Any

from elefrac_admin.jobs.reporting import Report
from elefrac_admin.management.base import JobCommand, ProductCommand
from ratings.ledger.comparison import named_moves
from ratings.ledger.updating import has_waiting_changes, rate_waiting_changes


class ReplayCommand(JobCommand):
    """A job whose result is the players who move most."""

    def show(self, report: Report) -> None:
        super().show(report)
        for player, before, after, change in named_moves(report.details["movers"]):
            self.stdout.write(
                f"{before:8.2f} -> {after:8.2f}  {change:+8.2f}  {player.name} ({player.external_id})"
            )


class ExportCommand(ProductCommand):
    """Prints CSV, once every stored change has been taken in."""

    def rows(self, **options: Any) -> Iterable[Sequence[object]]:
        raise NotImplementedError

    def run(self, **options: Any) -> None:
        if has_waiting_changes():
            self.say("Rating the stored changes that were still waiting.")
            rate_waiting_changes()
        self.print_csv(self.rows(**options))
