from argparse import ArgumentParser
from typing import Any

from elefrac_admin.audit.services import Actor
from elefrac_admin.management.base import ProductCommand
from ratings.modes.editing import add_mode


class Command(ProductCommand):
    help = "Adds a mode with two sides, and prints the key by which files and servers can name it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--unbalanced", action="store_true", help="do not split its lobbies")
        parser.add_argument("--unrated", action="store_true", help="do not rate its matches")

    def run(self, **options: Any) -> None:
        mode = add_mode(
            Actor.on_command_line(),
            options["name"],
            is_balanced=not options["unbalanced"],
            is_rated=not options["unrated"],
        )
        self.stdout.write(mode.key)
