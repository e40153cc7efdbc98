import json
from argparse import ArgumentParser
from typing import Any

from elefrac_admin.management.base import ProductCommand, progress_bar
from matchmaking.health.advantages import left_out, statements
from matchmaking.health.analysis import measure_advantages


class Command(ProductCommand):
    help = "Prices a missing player, a party, a side, a late joiner and a leaver, in points of mean rating."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true", help="print every figure as JSON")

    def run(self, **options: Any) -> None:
        with progress_bar() as progress:
            found = measure_advantages(progress)
        if options["json"]:
            self.stdout.write(json.dumps(found.figures(), indent=2))
            return
        sentences = [*(statement.sentence for statement in statements(found)), left_out(found)]
        self.stdout.write("\n".join(filter(None, sentences)))
