from argparse import ArgumentParser
from typing import Any

from elefrac_admin.audit.services import Actor
from elefrac_admin.management.base import ProductCommand
from matchmaking.servers.api_keys import create_key


class Command(ProductCommand):
    help = "Prints a new API key for a game server. It cannot be shown again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="the server's name")

    def run(self, **options: Any) -> None:
        self.stdout.write(create_key(Actor.on_command_line(), options["name"])[1])
