from typing import Any

from ratings.kills.standings import export_rows
from ratings.ledger.management.base import ExportCommand


class Command(ExportCommand):
    help = "Prints the kill skill of everyone who has one, as CSV."

    def rows(self, **options: Any) -> Any:
        return export_rows()
