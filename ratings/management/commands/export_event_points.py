from typing import Any

from elefrac_admin.management.base import ProductCommand
from elefrac_admin.tablefile.writing import csv_lines
from ratings.services.events.scores import export_rows


class Command(ProductCommand):
    help = "Prints every season's table of event points as CSV."

    def run(self, **options: Any) -> None:
        for line in csv_lines(export_rows()):
            self.stdout.write(line)
