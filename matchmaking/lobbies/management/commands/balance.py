import json
from argparse import ArgumentParser
from typing import Any

from elefrac_admin.management.base import ProductCommand, add_file_arguments, number_argument, source_from
from matchmaking.core.rules import BalanceRules
from matchmaking.lobbies.party_files import balance_file


class Command(ProductCommand):
    help = "Splits a table of player_id, rating and party_id into the closest two sides, printed as JSON."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_file_arguments(parser)
        parser.add_argument("--match-id", default="", help="decides which group is side 1")
        parser.add_argument(
            "--short-side-credit",
            type=number_argument(0, 10_000),
            default=0,
            metavar="POINTS",
            help="count the smaller side this much weaker for each player it is short",
        )

    def run(self, **options: Any) -> None:
        rules = BalanceRules(short_side_credit=options["short_side_credit"])
        sides, notes = balance_file(source_from(options), options["match_id"], rules)
        self.stdout.write(json.dumps(sides))
        self.say("\n".join(notes))
