from argparse import ArgumentParser
from typing import Any

from elefrac_admin.audit.services import Actor
from elefrac_admin.management.base import ProductCommand
from matchmaking.servers.api_keys import create_key


class Command(ProductCommand):
    help = "Prints a new API key for a game server. It cannot be shown again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="the server's name")
        parser.add_argument(
            "--powers",
            metavar="LIST",
            help="any of results,teams,players,ratings; by default the first three",
        )

    def run(self, **options: Any) -> None:
        listed = options["powers"]
        powers = None if listed is None else listed.lower().replace(",", " ").split()
        self.stdout.write(create_key(Actor.on_command_line(), options["name"], powers)[1])
