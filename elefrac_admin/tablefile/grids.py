"""A file as rows of cells, before anything is known about its columns."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import openpyxl
from django.conf import settings

from elefrac_admin.errors import Refusal
from elefrac_admin.tablefile.source import Source

SEPARATORS = ",;\t|"
MAX_UNPACKED_BYTES = 1 << 30
LAST_SHEET_ROW = 1 << 20
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

NumberedRows = Iterator[tuple[int, list[object]]]


class Grid(NamedTuple):
    """A sheet of a workbook, or text cut at one separator. Empty cells are `None`."""

    rows: Callable[[], NumberedRows]
    sheet: str = ""
    separator: str = ""
    ends_mid_line: bool = False


def open_grids(source: Source) -> list[Grid]:
    try:
        content = Path(settings.MEDIA_ROOT, source.path).read_bytes()
    except OSError as error:
        raise Refusal(f"Cannot read {source.name or source.path}: {error.strerror}.") from None
    if content.startswith(_OLD_EXCEL):
        raise Refusal("This is an old or password-protected Excel file. Save it as .xlsx or CSV.")
    if content.startswith(_ZIP):
        return [Grid(partial(_sheet_rows, sheet), sheet=sheet.title) for sheet in _sheets(content)]
    return text_grids(_decoded(content, source.encoding))


def text_grids(text: str) -> list[Grid]:
    return [
        Grid(partial(_text_rows, text, separator), "", separator, not text.endswith(("\n", "\r")))
        for separator in SEPARATORS
    ]


def _decoded(content: bytes, encoding: str) -> str:
    try:
        return content.decode(encoding).replace("\ufeff", "")
    except LookupError:
        raise Refusal(f"There is no text encoding called {encoding!r}.") from None
    except UnicodeDecodeError as error:
        line = len((content[: error.start] + b".").splitlines())
        raise Refusal(
            f"Row {line} is not {encoding} text. Save the file as CSV UTF-8, or name its encoding, "
            "such as --encoding windows-1252 or --encoding utf-16."
        ) from None


def _text_rows(text: str, separator: str) -> NumberedRows:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    number = 1
    try:
        for cells in reader:
            yield number, [cell.strip() or None for cell in cells]
            number = reader.line_num + 1
    except csv.Error as error:
        raise Refusal(
            f"Row {number} cannot be read ({error}). Look for a stray or open quotation mark."
        ) from None


def _sheets(content: bytes) -> list[Any]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            unpacked = sum(part.file_size for part in archive.infolist())
        if unpacked <= MAX_UNPACKED_BYTES:
            with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
                return openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        raise Refusal(f"This is not a readable xlsx workbook ({error}).") from None
    raise Refusal(f"The workbook unpacks to more than {MAX_UNPACKED_BYTES >> 20:,} MB. Save it as CSV.")


def _sheet_rows(sheet: Any) -> NumberedRows:
    sheet.reset_dimensions()  # some programs record a wrong size, which would cut rows off
    try:
        for number, cells in enumerate(sheet.iter_rows(), 1):
            if not cells and number > LAST_SHEET_ROW:  # openpyxl fills a gap with empty rows, however long
                raise ValueError(f"a sheet ends at row {LAST_SHEET_ROW:,}")
            yield number, [_sheet_value(cell) for cell in cells]
    except Exception as error:
        raise Refusal(f"The sheet {sheet.title!r} is damaged ({error}).") from None


def _sheet_value(cell: Any) -> object:
    value = cell.value
    if isinstance(value, str):
        return value.strip() or None
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if (
        type(value) is int
        and re.fullmatch("00+", cell.number_format)
        and len(str(value)) < len(cell.number_format)
    ):
        return str(value).zfill(len(cell.number_format))  # 7 shown as 007
    return value
