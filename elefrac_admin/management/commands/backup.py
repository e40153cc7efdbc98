from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from elefrac_admin.backups.read_only import back_up_read_only, is_read_only
from elefrac_admin.db.schema import database_name, require_existing_database
from elefrac_admin.jobs.reporting import Report
from elefrac_admin.management.base import JobCommand, progress_bar


class Command(JobCommand):
    kind = "backup"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("file", type=Path)

    def parameters(self, **options: Any) -> dict[str, Any]:
        return {"path": str(Path(options["file"]).absolute())}

    def prepare(self) -> None:
        if not is_read_only():
            # With the wrong settings, cron would otherwise back up a new, empty site every night.
            require_existing_database()
            super().prepare()

    def run(self, **options: Any) -> None:
        if not is_read_only():
            super().run(**options)
            return
        with progress_bar() as progress:
            report = back_up_read_only(options["file"].absolute(), progress)
        self.show(report)

    def show(self, report: Report) -> None:
        super().show(report)
        self.say(f"They are from {database_name()}.")
