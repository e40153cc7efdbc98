import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime

# A spreadsheet would run a name such as =HYPERLINK(...) as a formula. Where its usual separator is not the
# comma, it ignores our quotation marks, and a cell can begin in the middle of a name.
_CELL_START = r"(?<![^;\t\n])"
# Full-width signs count too. So do leading apostrophes, which makes the escape reversible.
_FORMULA = r"""['"\s]*[=+\-@\uff1d\uff0b\uff0d\uff20]"""
_NEEDS_APOSTROPHE = re.compile(f"{_CELL_START}(?={_FORMULA})")
_ADDED_APOSTROPHE = re.compile(f"{_CELL_START}'(?={_FORMULA})")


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
    return _ADDED_APOSTROPHE.sub("", text) if "'" in text else text


def _cell(value: object) -> object:
    match value:
        case str() if value.isalnum():
            return value
        case bool():
            return str(value).lower()
        case float():
            return f"{value:.6f}"
        case datetime():
            return value.astimezone(UTC).isoformat().replace("+00:00", "Z")
        case None | int():
            return value
    # The csv module leaves a lone carriage return unquoted, and it would end the row.
    text = str(value).replace("\r\n", "\n").replace("\r", "\n")
    return _NEEDS_APOSTROPHE.sub("'", text)
