import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def csv_lines(rows: Iterable[Sequence[object]]) -> Iterator[str]:
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    for row in rows:
        writer.writerow([_cell(value) for value in row])
        yield buffer.getvalue()
        buffer.seek(0)
        buffer.truncate()


def unescaped(text: str) -> str:
    """Undoes the apostrophe that an export adds, so that exported ids can be imported again."""
    return text[1:] if text.startswith("'") and text[1:].startswith(FORMULA_STARTS) else text


def _cell(value: object) -> object:
    match value:
        case bool():
            return str(value).lower()
        case float():
            return f"{value:.6f}"
        case datetime():
            return value.astimezone(UTC).isoformat().replace("+00:00", "Z")
        case None | int():
            return value
    # A spreadsheet would run a name such as =HYPERLINK(...) as a formula.
    return f"'{value}" if str(value).startswith(FORMULA_STARTS) else value
