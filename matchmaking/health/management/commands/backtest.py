import json
from argparse import ArgumentParser
from typing import Any

from elefrac_admin.management.base import ProductCommand, progress_bar
from matchmaking.health.analysis import run_backtest


class Command(ProductCommand):
    help = "Compares the sides as played with the closest split, and scores the win chances."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true", help="print every figure as JSON")
        parser.add_argument("--ignore-cutover", action="store_true", help="rate all history, with no seeds")

    def run(self, **options: Any) -> None:
        with progress_bar() as progress:
            tested = run_backtest(progress, ignore_cutover=options["ignore_cutover"])
        self.stdout.write(json.dumps(tested.figures(), indent=2) if options["json"] else tested.patch_notes())
        if tested.log_loss and tested.brier and not options["json"]:
            scores = f"Log loss {tested.log_loss.value:.4f} and Brier score {tested.brier.value:.4f}"
            self.stdout.write(f"{scores}, where a coin flip has 0.6931 and 0.25.")
