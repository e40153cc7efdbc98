from argparse import ArgumentParser, ArgumentTypeError
from contextlib import suppress
from typing import Any

from elefrac_admin.management.base import ImportCommand, add_channel_argument, time_argument
from matchmaking.corrections.carried_ratings import Meaning
from matchmaking.corrections.ratings_files import LARGEST
from ratings.ledger.management.base import ReplayCommand


def _figure(text: str) -> float:
    with suppress(ValueError):
        if abs(float(text)) <= LARGEST:
            return float(text)
    raise ArgumentTypeError(f"{text!r}: expected a number, such as 1500")


class Command(ImportCommand, ReplayCommand):
    kind = "import_ratings"
    reads = "a CSV or xlsx file, or a folder or zip with PUBobot2's tables"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--centre", "--center", type=_figure, required=True, help="their rating that becomes our 1000"
        )
        parser.add_argument(
            "--scale", type=_figure, default=1.0, help="our points for one of theirs (default: 1)"
        )
        when = parser.add_mutually_exclusive_group()
        when.add_argument("--as-of", type=time_argument, metavar="TIME", help="when the ratings held")
        for meaning, does in (
            (Meaning.INCLUDES_HISTORY, "they include the matches that are stored"),
            (Meaning.STARTING_POINTS, "they are from before those matches"),
        ):
            when.add_argument(
                f"--{meaning}", dest="meaning", action="store_const", const=meaning.value, help=does
            )
        add_channel_argument(parser)

    def parameters(self, **options: Any) -> dict[str, Any]:
        as_of = options["as_of"] and options["as_of"].isoformat()
        return super().parameters(**options) | {
            "centre": options["centre"],
            "scale": options["scale"],
            "as_of": as_of,
            "meaning": options["meaning"] or "",
        }
