"""What every command shares: results on standard output, the rest on standard error, no tracebacks."""

import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from tqdm import tqdm

from elefrac_admin.db.schema import require_current_schema
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.forms import MAX_REASON_LENGTH
from elefrac_admin.jobs.registry import KINDS
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.jobs.runner import run_here
from elefrac_admin.scratch import remove_abandoned_scratch
from elefrac_admin.tablefile.source import Source, read_pair
from elefrac_admin.tablefile.times import TimeReader
from elefrac_admin.tablefile.values import Unreadable
from elefrac_admin.tablefile.writing import csv_lines


class ProductCommand(BaseCommand):
    requires_system_checks = []
    needs_database = True

    def prepare(self) -> None:
        if self.needs_database:
            require_current_schema()
            remove_abandoned_scratch()

    def run(self, **options: Any) -> None:
        raise NotImplementedError

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            self.prepare()
            self.run(**options)
        except Refusal as refusal:
            raise CommandError(refusal) from refusal

    def say(self, message: str) -> None:
        self.stderr.write(message, style_func=str)

    def print_csv(self, rows: Iterable[Sequence[object]]) -> None:
        for line in csv_lines(rows):
            self.stdout.write(line)


class JobCommand(ProductCommand):
    """Runs a kind of job here and now. A dry run leaves no trace, not even in the job list."""

    kind: str
    longest_reason = MAX_REASON_LENGTH

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.help = KINDS[self.kind].description

    def parameters(self, **options: Any) -> dict[str, Any]:
        return {}

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_reason_argument(parser, self.longest_reason)
        if KINDS[self.kind].has_preview:
            parser.add_argument(
                "--dry-run", action="store_true", help="report what would change, and write nothing"
            )

    def run(self, **options: Any) -> None:
        parameters = self.parameters(**options)
        with progress_bar() as progress:
            if options.get("dry_run"):
                report = KINDS[self.kind].run(progress=progress, preview=True, **parameters)
            else:
                job = run_here(self.kind, parameters, options["reason"], progress)
                if job.error:
                    raise Refusal(job.error)
                report = Report(**job.report)
        self.show(report)
        if options.get("dry_run"):
            self.say("This was a dry run: nothing was changed.")

    def show(self, report: Report) -> None:
        for line in (report.summary, *report.notes):
            self.say(line)


class ImportCommand(JobCommand):
    reads = "a CSV or xlsx file"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add_file_arguments(parser, self.reads)

    def parameters(self, **options: Any) -> dict[str, Any]:
        return {"source": source_from(options).as_json()}


def add_reason_argument(parser: ArgumentParser, longest: int = MAX_REASON_LENGTH) -> None:
    def reason(text: str) -> str:
        if len(text) > longest:
            raise ArgumentTypeError(f"expected at most {longest:,} characters")
        return text

    parser.add_argument("--reason", type=reason, default="", help="why, for the audit log")


def add_port_argument(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=number_argument(0, 65_535), default=8000, help="0 for any free one (default: 8000)"
    )


def add_file_arguments(parser: ArgumentParser, what: str = "a CSV or xlsx file") -> None:
    parser.add_argument("file", type=Path, help=what)
    add_pairs_argument(parser, "--column", "OURS=THEIRS", "read their column as ours")
    parser.add_argument("--timezone", default="UTC", help="the zone of times with no offset (default: UTC)")
    parser.add_argument("--date-order", choices=["dmy", "mdy"], default="", help="how to read 03/04/2026")
    parser.add_argument(
        "--decimal", choices=["point", "comma"], default="", help="the decimal mark, for 1,500"
    )
    parser.add_argument("--encoding", default="utf-8", help="a CSV file's text encoding (default: utf-8)")
    does = "a workbook's sheet to read; may be repeated, to read several as one table"
    parser.add_argument("--sheet", action="append", default=[], metavar="NAME", help=does)


def add_pairs_argument(parser: ArgumentParser, flag: str, shape: str, does: str) -> None:
    def pair(text: str) -> list[str]:
        try:
            return read_pair(text, shape)
        except ValueError as problem:
            raise ArgumentTypeError(problem) from None

    parser.add_argument(
        flag, type=pair, action="append", default=[], metavar=shape, help=f"{does}; may be repeated"
    )


def add_channel_argument(parser: ArgumentParser) -> None:
    does = "of a dump with several communities, one to read; may be repeated"
    parser.add_argument("--channel", action="append", default=[], metavar="ID", help=does)


def source_from(options: dict[str, Any]) -> Source:
    path = Path(options["file"])
    return Source(
        str(path.absolute()),
        path.name,
        options["timezone"],
        options["date_order"],
        options["decimal"],
        options["encoding"],
        sheets=options["sheet"],
        columns=options["column"],
        values=options.get("value", ()),
        mode=options.get("mode") or "",
        new_modes=options.get("add_mode", ()),
        skip_bad=options.get("skip_bad", False),
        channels=options.get("channel", ()),
        names_between=options.get("names_between"),
        in_order=options.get("in_order", False),
        source_name=options.get("source"),
        as_read=options.get("as_read", False),
    )


def time_argument(text: str) -> datetime:
    try:
        return TimeReader(all_times=lambda: [text], order_hint="write it as year-month-day").read(text)
    except Unreadable as problem:
        raise ArgumentTypeError(f"{text!r}: {problem}") from None


def number_argument(low: int, high: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not (text.isdecimal() and low <= int(text) <= high):
            raise ArgumentTypeError(f"{text!r}: expected a whole number from {low:,} to {high:,}")
        return int(text)

    return whole_number


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Shown only in a terminal."""
    with tqdm(file=sys.stderr, disable=None, leave=False, unit="") as bar:

        def show(stage: str, done: int = 0, total: int | None = None) -> None:
            if not bar.disable:
                bar.desc, bar.total, bar.n = stage, total, done
                bar.refresh()

        yield show
