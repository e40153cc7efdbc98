from argparse import ArgumentParser
from typing import Any

from django.utils import timezone

from elefrac_admin.management.base import time_argument
from ratings.core.records import TEAM_MODES
from ratings.management.base import ExportCommand
from ratings.services.ledger.standings import export_rows


class Command(ExportCommand):
    help = "Prints every player's rating as CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--as-of",
            type=time_argument,
            metavar="TIME",
            help="leave out later matches; UTC if it has no offset",
        )
        parser.add_argument(
            "--mode", choices=sorted(map(str, TEAM_MODES)), help="for rules with a rating per mode"
        )

    def rows(self, **options: Any) -> Any:
        return export_rows(options["as_of"] or timezone.now(), options["mode"])
