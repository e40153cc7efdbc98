"""Text that is not UTF-8. Its encoding is never detected: an admin chooses it from samples."""

import codecs
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple
from zipfile import ZipFile

from more_itertools import take, unique_everseen

from elefrac_admin.logs import printable
from elefrac_admin.tablefile.workbook_parts import why_too_large

ENCODINGS = {
    "windows-1252": "Western",
    "mac-roman": "Western, from an old Mac",
    "windows-1250": "Central European",
    "windows-1257": "Baltic",
    "windows-1251": "Cyrillic",
    "windows-1253": "Greek",
    "windows-1254": "Turkish",
    "cp932": "Japanese",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "cp949": "Korean",
    "utf-16": "UTF-16",
}
BYTES_PER_READ, CELLS_SHOWN, CHARACTERS_SHOWN = 1 << 16, 5, 80

Opener = Callable[[], BinaryIO]


class Sample(NamedTuple):
    encoding: str
    label: str
    # Empty if the file cannot be in this encoding.
    text: str


def foreign_part(opener: Opener) -> bytes:
    """Returns some lines from the first that is not UTF-8, or nothing if all are."""
    with opener() as file:
        while lines := file.read(BYTES_PER_READ) + file.readline():
            try:
                lines.decode()
            except UnicodeDecodeError as error:
                start = max(lines.rfind(end, 0, error.start) for end in b"\r\n") + 1
                return lines[start:][:BYTES_PER_READ]
    return b""


def samples_of(path: str) -> list[Sample]:
    """Returns how a file, or the CSV files in a zip, would read in each encoding. UTF-8 needs none."""
    with suppress(Exception):  # The import itself reports a damaged zip.
        for opener in _texts_in(path):
            if part := foreign_part(opener):
                return [Sample(name, label, _sample(part, name)) for name, label in ENCODINGS.items()]
    return []


def _texts_in(path: str) -> Iterator[Any]:
    with Path(path).open("rb") as file:
        if file.read(2) != b"PK":
            yield partial(Path(path).open, "rb")
            return
        archive = ZipFile(file)
        for member in () if why_too_large(archive) else archive.namelist():
            if member.lower().endswith(".csv") and not member.startswith("__MACOSX"):
                yield partial(archive.open, member)


def _sample(part: bytes, encoding: str) -> str:
    """Only the cells with letters outside ASCII tell one encoding from another."""
    try:
        text = codecs.getincrementaldecoder(encoding)().decode(part)
    except UnicodeError:
        return ""
    if "\0" in text:
        return ""
    cells = [cell.strip() for cell in re.split(r'[,;|"\t\r\n]', text) if cell.strip()]
    telling = [cell for cell in cells if not cell.isascii()] or cells
    return printable(", ".join(take(CELLS_SHOWN, unique_everseen(telling)))[:CHARACTERS_SHOWN])
