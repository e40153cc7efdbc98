from argparse import ArgumentParser
from typing import Any

from matchmaking.corrections.management.base import CorrectionCommand


class Command(CorrectionCommand):
    kind = "void_match"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("match_id")

    def subject(self, **options: Any) -> dict[str, Any]:
        return {"match_id": options["match_id"]}
