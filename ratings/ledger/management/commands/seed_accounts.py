from argparse import ArgumentParser
from typing import Any

from elefrac_admin.management.base import time_argument
from ratings.ledger.management.base import ReplayCommand


class Command(ReplayCommand):
    kind = "seed_accounts"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        cutover = parser.add_mutually_exclusive_group(required=True)
        cutover.add_argument(
            "--before", type=time_argument, metavar="TIME", help="the cutover; UTC if it has no offset"
        )
        cutover.add_argument("--clear", action="store_true", help="seed nobody, and rate all history")

    def parameters(self, **options: Any) -> dict[str, Any]:
        return {"before": options["before"] and options["before"].isoformat()}
