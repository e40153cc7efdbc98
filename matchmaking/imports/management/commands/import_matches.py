from argparse import ArgumentParser

from matchmaking.imports.management.base import HistoryCommand


class Command(HistoryCommand):
    kind = "import_matches"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--skip-bad", action="store_true", help="leave out each bad match, and list it")
