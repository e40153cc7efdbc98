from argparse import ArgumentParser

from elefrac_admin.management.base import add_channel_argument
from matchmaking.imports.management.base import HistoryCommand


class Command(HistoryCommand):
    kind = "import_pubobot"
    reads = "a folder or zip with CSV dumps of the bot's tables"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add_channel_argument(parser)
