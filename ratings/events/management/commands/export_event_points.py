from typing import Any

from elefrac_admin.management.base import ProductCommand
from ratings.events.scores import export_rows


class Command(ProductCommand):
    help = "Prints every season's table of event points as CSV."

    def run(self, **options: Any) -> None:
        self.print_csv(export_rows())
