from argparse import ArgumentParser
from typing import Any

from elefrac_admin.errors import Refusal
from elefrac_admin.management.base import number_argument
from matchmaking.corrections.management.base import CorrectionCommand
from ratings.models import MatchImport


class Command(CorrectionCommand):
    kind = "undo_import"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "number",
            nargs="?",
            type=number_argument(1, 10**9),
            help="as on the Imports page (default: the latest)",
        )

    def subject(self, **options: Any) -> dict[str, Any]:
        live = MatchImport.objects.filter(state=MatchImport.State.LIVE).order_by("pk")
        found = (live.filter(pk=options["number"]) if options["number"] else live).last()
        if found is None:
            raise Refusal("There is no such import to undo. The Imports page lists them.")
        return {"match_import": found.pk}
