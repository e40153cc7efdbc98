import json
from argparse import ArgumentParser
from typing import Any

from elefrac_admin.management.base import ProductCommand, progress_bar
from matchmaking.backend.comparison import Beginning
from matchmaking.backend.findings import Findings
from ratings.ledger.updating import rate_waiting_changes
from ratings.models import Match, Player


class Command(ProductCommand):
    help = "Compares the ratings and sides that a game's own backend has reported with ours."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true", help="print the counts and the first difference")

    def run(self, **options: Any) -> None:
        with progress_bar() as progress:
            rate_waiting_changes(progress)
            findings = Findings.of_this_site(progress)
        ratings = findings.ratings
        if options["json"]:
            first = _described(ratings.beginnings[0]) if ratings.beginnings else None
            figures = {"compared": ratings.compared, "agree": ratings.agree, "first": first}
            self.stdout.write(json.dumps(figures, indent=2))
            return
        self.stdout.write(findings.about_ratings)
        for beginning in ratings.beginnings:
            where = "It began in {match_id}, where we gave {player_id} {ours:.2f} and it gave {theirs:.2f}."
            self.stdout.write(f"{where.format(**_described(beginning))} {beginning.cause.sentence}")
        self.stdout.write(findings.about_sides)


def _described(beginning: Beginning) -> dict[str, Any]:
    return {
        "match_id": Match.with_hidden.get(pk=beginning.match).external_id,
        "player_id": Player.with_hidden.get(pk=beginning.player).external_id,
        "ours": beginning.ours,
        "theirs": beginning.theirs,
    }
