from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from elefrac_admin.audit.services import Actor
from elefrac_admin.backups.services import restore
from elefrac_admin.management.base import ProductCommand, add_reason_argument, progress_bar


class Command(ProductCommand):
    help = "Replaces everything stored with a backup, after saving what it replaces."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        add_reason_argument(parser)

    def run(self, **options: Any) -> None:
        with progress_bar() as progress:
            report = restore(Path(options["file"]), Actor.on_command_line(), options["reason"], progress)
        self.say("\n".join([report.summary, *report.notes]))
