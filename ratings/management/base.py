from elefrac_admin.jobs.reporting import Report
from elefrac_admin.management.base import JobCommand
from ratings.services.comparison import named_moves


class ReplayCommand(JobCommand):
    """A job whose result is the players who move most."""

    def show(self, report: Report) -> None:
        super().show(report)
        for player, before, after, change in named_moves(report.details["movers"]):
            self.stdout.write(
                f"{before:8.2f} -> {after:8.2f}  {change:+8.2f}  {player.name} ({player.external_id})"
            )
