from argparse import ArgumentParser

from elefrac_admin.jobs.reporting import Report
from elefrac_admin.management.base import ImportCommand, add_pairs_argument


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
