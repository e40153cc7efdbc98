import json
from argparse import ArgumentParser
from typing import Any

from elefrac_admin.jobs.reporting import Report
from elefrac_admin.management.base import JobCommand
from matchmaking.core.advice import COIN_FLIPS


class Command(JobCommand):
    kind = "advise"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--json", action="store_true", help="print verdict, summary and rule_set as JSON")

    def run(self, **options: Any) -> None:
        self._as_json = options["json"]
        super().run(**options)

    def show(self, report: Report) -> None:
        if self._as_json:
            self.stdout.write(json.dumps(report.details | {"cautions": report.notes}, indent=2))
            return
        self.stdout.write("\n".join([report.summary, *report.notes, COIN_FLIPS]))
        if name := report.details["rule_set"]:
            self.say(f"The rule set is stored as {name!r}. Preview the switch from the Health page.")
