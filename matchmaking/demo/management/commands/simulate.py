from argparse import ArgumentParser
from datetime import date
from itertools import chain
from pathlib import Path
from typing import Any

from elefrac_admin.management.base import ProductCommand, number_argument
from elefrac_admin.tablefile.writing import csv_lines
from matchmaking.core.simulation.community import make_community
from matchmaking.core.simulation.matches import Simulation
from matchmaking.core.simulation.scoreboards import Pitch
from matchmaking.imports.layouts import MATCHES_FILE
from matchmaking.imports.match_files import file_rows

# Fixed, so that a seed gives the same file on any day.
FIRST_DAY, DAYS = date(2025, 1, 1), 365


class Command(ProductCommand):
    help = "Prints a simulated matches file, from players of known true skill."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--players", type=number_argument(2, 1_000_000), default=100)
        parser.add_argument("--matches", type=number_argument(0, 2_000_000), default=500)
        parser.add_argument(
            "--side-advantage",
            type=number_argument(0, 1000),
            default=0,
            metavar="POINTS",
            help="the points of skill that side 1 gains",
        )
        parser.add_argument("--seed", type=int, default=1)
        parser.add_argument(
            "--skills", type=Path, metavar="FILE", help="also write each player's final true skill"
        )

    def run(self, **options: Any) -> None:
        community = make_community(options["players"], options["seed"])
        pitch = Pitch(options["side_advantage"])
        matches = Simulation(community, FIRST_DAY, DAYS, options["seed"], pitch).run(options["matches"])
        header = [column.name for column in MATCHES_FILE.columns]
        self.print_csv(chain([header], (row for match in matches for row in file_rows(match.report))))
        if options["skills"]:
            skills = [("player_id", "true_skill"), *((p.player_id, p.skill) for p in community)]
            options["skills"].write_text("".join(csv_lines(skills)), encoding="utf-8")
        self.say(f"Simulated {options['matches']:,} matches among {options['players']:,} players.")
