from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from elefrac_admin.db.schema import database_name
from elefrac_admin.jobs.reporting import Report
from elefrac_admin.management.base import JobCommand


class Command(JobCommand):
    kind = "backup"
    # With the wrong settings, cron would otherwise back up a new, empty site every night, and succeed.
    may_create_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path)

    def parameters(self, **options: Any) -> dict[str, Any]:
        return {"path": str(Path(options["file"]).absolute())}

    def show(self, report: Report) -> None:
        super().show(report)
        self.say(f"They are from {database_name()}.")
