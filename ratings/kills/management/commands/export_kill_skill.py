from typing import Any

from ratings.management.base import ExportCommand
from ratings.services.kills.standings import export_rows


class Command(ExportCommand):
    help = "Prints the kill skill of everyone who has one, as CSV."

    def rows(self, **options: Any) -> Any:
        return export_rows()
