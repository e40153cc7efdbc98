from argparse import ArgumentParser
from typing import Any

from django.utils import timezone

from elefrac_admin.errors import Refusal
from elefrac_admin.management.base import time_argument
from ratings.core.records import has_sides
from ratings.ledger.management.base import ExportCommand
from ratings.ledger.standings import export_rows
from ratings.modes.editing import require_mode


class Command(ExportCommand):
    help = "Prints every player's rating as CSV."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--as-of",
            type=time_argument,
            metavar="TIME",
            help="leave out later matches; UTC if it has no offset",
        )
        parser.add_argument("--mode", help="a team mode, for rules with a rating per mode")

    def rows(self, **options: Any) -> Any:
        mode = options["mode"] and require_mode(options["mode"])
        if mode and not has_sides(mode):
            raise Refusal(f"{mode} has no sides, so it has no ratings.")
        return export_rows(options["as_of"] or timezone.now(), mode)
