from argparse import ArgumentParser
from typing import Any

from elefrac_admin.jobs.reporting import Report, unobserved
from elefrac_admin.management.base import ImportCommand, add_pairs_argument, source_from
from matchmaking.imports.mapping import as_guessed
from matchmaking.imports.survey import survey


class HistoryCommand(ImportCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add_pairs_argument(
            parser, "--value", "THEIRS=OURS", "read their word for a mode, side or result as ours"
        )
        parser.add_argument("--mode", default="", metavar="NAME", help="the mode of the rows that name none")
        parser.add_argument(
            "--add-mode",
            action="append",
            default=[],
            metavar="NAME",
            help="add a rated mode too; may be repeated",
        )

    def show(self, report: Report) -> None:
        super().show(report)
        for cause in report.details.get("causes", ()):
            self.say(cause)


class MatchesCommand(HistoryCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        does = "what parts the players in a cell, or none (default: what the cells show)"
        parser.add_argument("--names-between", metavar="CHARACTER", help=does)
        does = "what this sheet is known by (default: its titles and mode)"
        parser.add_argument("--source", metavar="NAME", help=does)
        switches = {
            "--guess": "take the mapping that the page would propose, and print it",
            "--in-order": "take rows with no date as played in the order in which they stand",
            "--as-read": "take a sheet even if its games look unlikely",
            "--skip-bad": "leave out each bad match, and list it",
        }
        for flag, does in switches.items():
            parser.add_argument(flag, action="store_true", help=does)

    def parameters(self, **options: Any) -> dict[str, Any]:
        source = source_from(options)
        if options["guess"]:
            source = as_guessed(source, survey(source, unobserved).details)
            self.say(f"Guessed: {source.as_arguments()}")
        return {"source": source.as_json()}
