import json
from argparse import ArgumentParser
from typing import Any

from elefrac_admin.management.base import ProductCommand, progress_bar
from elefrac_admin.wording import number, percent
from matchmaking.lab.fitting import compare_models


class Command(ProductCommand):
    help = (
        "Fits team_skill and credits on the first 60% of the matches, and scores each model on the last 40%."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true", help="print every figure as JSON")

    def run(self, **options: Any) -> None:
        with progress_bar() as progress:
            models = compare_models(progress)
        if options["json"]:
            self.stdout.write(json.dumps(models, indent=2))
            return
        self.stdout.write(f"{'Model':<23}{'Log loss':>9}{'Accuracy':>10}  Against published")
        for name, scores in models.items():
            figures = f"{number(scores['log_loss'], 4):>9}{percent(scores['accuracy'], 1):>10}"
            self.stdout.write(f"{name:<23}{figures}  {scores['verdict']}")
        self.say(f"Scored on {models['published']['matches']:,} matches, without draws. A coin has 0.6931.")
