from argparse import ArgumentParser
from typing import Any

from django.utils import timezone

from elefrac_admin.management.base import ProductCommand, time_argument
from elefrac_admin.tablefile.writing import csv_lines
from ratings.core.records import TEAM_MODES
from ratings.services.catching_up import catch_up, is_behind
from ratings.services.standings import export_rows


class Command(ProductCommand):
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

    def run(self, **options: Any) -> None:
        if is_behind():
            self.say("Rating the stored changes that were still waiting.")
            catch_up()
        for line in csv_lines(export_rows(options["as_of"] or timezone.now(), options["mode"])):
            self.stdout.write(line)
