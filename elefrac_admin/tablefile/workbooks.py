"""The sheets of an xlsx workbook, with each cell as its author sees it."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from elefrac_admin.errors import Refusal

MAX_UNPACKED_BYTES = 1 << 30
LAST_SHEET_ROW = 1 << 20
_MERGED = re.compile(rb"""mergeCell ref=["']([A-Z]{1,3})(\d+):[A-Z]{1,3}(\d+)""")


def sheets_of(content: bytes) -> list["Sheet"]:
    import openpyxl  # here, because it would add a third of a second to every command

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            unpacked = sum(part.file_size for part in archive.infolist())
        if unpacked <= MAX_UNPACKED_BYTES:
            with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
                book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            return list(map(Sheet, book.worksheets))
    except Exception as error:  # openpyxl lets through whatever its parsers raise
        raise Refusal(f"This is not a readable xlsx workbook ({error}).") from None
    raise Refusal(f"The workbook unpacks to more than {MAX_UNPACKED_BYTES >> 20:,} MB. Save it as CSV.")


class Sheet:
    def __init__(self, sheet: Any) -> None:
        sheet.reset_dimensions()  # some programs record a wrong size, which would cut rows off
        self._sheet, self.title = sheet, sheet.title

    def rows(self) -> Iterator[tuple[int, list[object]]]:
        """A cell that is merged down several rows, such as a party's id, counts in each."""
        carried: dict[int, tuple[int, object]] = {}
        try:
            for number, cells in enumerate(self._sheet.iter_rows(), 1):
                if not cells and number > LAST_SHEET_ROW:  # openpyxl fills any gap with empty rows
                    raise ValueError(f"a sheet ends at row {LAST_SHEET_ROW:,}")
                values = [_shown(cell) for cell in cells]
                carried = {at: merge for at, merge in carried.items() if merge[0] >= number}
                if carried and any(value is not None for value in values):
                    values += [None] * (max(carried) + 1 - len(values))
                    for at, (_, value) in carried.items():
                        values[at] = value
                for at, last_row in self._merges.get(number, ()):
                    if at < len(values):
                        carried[at] = last_row, values[at]
                yield number, values
        except Exception as error:
            raise Refusal(f"The sheet {self.title!r} is damaged ({error}).") from None

    @cached_property
    def _merges(self) -> dict[int, list[tuple[int, int]]]:
        """The position and last row of each merged range, by its first row."""
        from openpyxl.utils import column_index_from_string

        merges = defaultdict(list)
        # openpyxl tells of merges only if it keeps every cell in memory, so they are read from the XML.
        with self._sheet._get_source() as source:
            for column, first_row, last_row in _MERGED.findall(source.read()):
                merges[int(first_row)].append((column_index_from_string(column.decode()) - 1, int(last_row)))
        return merges


def _shown(cell: Any) -> object:
    value = cell.value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if (
        type(value) is int
        and re.fullmatch("00+", zeros := cell.number_format)
        and len(str(value)) < len(zeros)
    ):
        return str(value).zfill(len(zeros))  # 7 shown as 007
    return value
