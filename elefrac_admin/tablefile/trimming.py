"""Copies a workbook's part without all that is not a cell's value, before openpyxl reads it.

openpyxl holds any amount of padding in memory, and fails on styles and settings that other programs write.
"""

from collections.abc import Iterator
from html import escape
from string import digits
from typing import IO, Any
from xml.parsers import expat

from openpyxl.utils import column_index_from_string, get_column_letter

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
MAX_TAG_BYTES, MAX_DEPTH, MAX_ENTRIES = 1 << 20, 100, 5_000_000
LAST_ROW, LAST_COLUMN = 1 << 20, 1 << 14
# No column takes text this long, so the rest of a cell is not kept.
CHARACTERS_KEPT = 1000
# The error that stands in a cell whose formula was saved without a value.
UNSAVED = "#UNSAVED"

# The tags that are kept, each with those that are kept inside it.
Tags = dict[str, Any]
_TEXT: Tags = {"t": {}, "r": {"t": {}}}
SHARED_TEXTS: Tags = {"sst": {"si": _TEXT}}
STYLES: Tags = {"styleSheet": {"numFmts": {"numFmt": {}}, "cellXfs": {"xf": {}}}}
_SHEET: Tags = {"worksheet": {"sheetData": {"row": {"c": {"v": {}, "is": _TEXT}}}}}
_ATTRIBUTES = {"numFmt": ("numFmtId", "formatCode"), "xf": ("numFmtId",), "row": ("r",), "c": ("r", "s", "t")}
_WITHIN_A_VALUE = ("v", "is", "r", "t")


class Trimmer:
    def __init__(self, kept: Tags) -> None:
        self._pieces: list[str] = []
        # Each open tag, with those that are kept inside it. That is `None` if it is not kept itself.
        self._open: list[tuple[str, Tags | None]] = [("", kept)]
        self._entries = self._room = 0

    def copy(self, stretches: Iterator[bytes], copy: IO[bytes]) -> None:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._characters
        parser.StartDoctypeDeclHandler = _refuse_document_type
        self._copy, fed = copy, 0
        for stretch in stretches:
            parser.Parse(stretch)
            fed += len(stretch)
            # The parser keeps in memory an unfinished tag, and every tag that is still open.
            if fed - parser.CurrentByteIndex > MAX_TAG_BYTES or len(self._open) > MAX_DEPTH:
                raise ValueError("a tag does not end")
        parser.Parse(b"", True)
        self._flush()

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        tag, allowed = name.rpartition(":")[2], self._open[-1][1]
        inside = allowed.get(tag) if allowed else None
        if tag in _WITHIN_A_VALUE:
            self._room -= 1
            inside = inside if self._room > 0 else None
        elif inside is not None:
            self._room = CHARACTERS_KEPT
            self._entries += tag != "c"
            if self._entries > MAX_ENTRIES:
                raise ValueError(f"it has more than {MAX_ENTRIES:,} entries")
        if inside is not None:
            kept = f' xmlns="{MAIN}"' if len(self._open) == 1 else ""
            for key in _ATTRIBUTES.get(tag, ()):
                if key in attributes:
                    kept += f' {key}="{escape(attributes[key])}"'
            self._pieces.append(f"<{tag}{kept}>")
        self._open.append((tag, inside))

    def _characters(self, text: str) -> None:
        tag, inside = self._open[-1]
        if inside is not None and tag in ("v", "t") and self._room > 0:
            self._pieces.append(escape(text[: self._room]).replace("\r", "&#13;"))
            self._room -= len(text)

    def _end(self, name: str) -> None:
        tag, inside = self._open.pop()
        if inside is not None:
            self._pieces.append(f"</{tag}>")
            if tag in ("si", "row"):
                self._flush()

    def _flush(self) -> None:
        self._copy.write("".join(self._pieces).encode())
        self._pieces.clear()


class _EnoughRows(Exception):
    pass


class SheetTrimmer(Trimmer):
    """The copy is a sound sheet even if the original is damaged. It then ends at the last whole row."""

    def __init__(self, most_rows: int | None, is_uncalculated: bool) -> None:
        super().__init__(_SHEET)
        self._most_rows, self._is_uncalculated = most_rows, is_uncalculated
        self.fault, self.was_cut = "", False
        # The columns that hold a value, in the order in which they first do.
        self.columns: dict[int, None] = {}
        self.last_row = self._row = self._rows = self._column = self._cell_start = 0
        self._kind, self._has_formula = "", False

    def copy(self, stretches: Iterator[bytes], copy: IO[bytes]) -> None:
        # Without a dimension, openpyxl would read the whole sheet to look for one.
        copy.write(f'<worksheet xmlns="{MAIN}"><dimension ref="A1"/><sheetData>'.encode())
        try:
            super().copy(stretches, copy)
        except _EnoughRows:
            self.was_cut = True
        except Exception as error:  # the zip and XML parsers raise many kinds
            self.fault = str(error)
        copy.write(b"</sheetData></worksheet>")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        """A row or a cell that does not say where it is follows the one before."""
        super()._start(name, attributes)
        tag, inside = self._open[-1]
        if inside is None:
            self._has_formula |= tag == "f"
        elif tag == "c":
            self._kind, self._has_formula = attributes.get("t", "n"), False
            self._cell_start, address = len(self._pieces) - 1, attributes.get("r")
            self._column = column_index_from_string(address.rstrip(digits)) if address else self._column + 1
            if self._column > LAST_COLUMN:
                raise ValueError("a sheet ends at column XFD")
        elif tag == "row":
            number = int(float(attributes.get("r", self._row + 1)))
            if not self._row < number <= LAST_ROW:
                raise ValueError(f"rows come in order, and a sheet ends at row {LAST_ROW:,}")
            if self._rows == self._most_rows:
                raise _EnoughRows
            self._row, self._rows, self._column = number, self._rows + 1, 0
        elif tag in ("worksheet", "sheetData"):
            self._pieces.clear()

    def _end(self, name: str) -> None:
        tag, inside = self._open[-1]
        if tag == "c" and inside is not None:
            if self._has_formula and not self._has_saved_value():
                self._pieces[self._cell_start :] = [
                    f'<c r="{get_column_letter(self._column)}{self._row}" t="e">'
                ]
                self._pieces.append(f"<v>{UNSAVED}</v>")
            if len(self._pieces) > self._cell_start + 1:
                self.columns[self._column], self.last_row = None, self._row
        super()._end(name)
        if tag in ("worksheet", "sheetData") and inside is not None:
            self._pieces.clear()

    def _has_saved_value(self) -> bool:
        value = "".join(self._pieces[self._cell_start + 1 :])
        if self._kind in ("str", "inlineStr"):  # only text can be empty
            return bool(value)
        # XlsxWriter, which pandas uses, saves 0 for every formula, and marks the workbook as uncalculated.
        is_stand_in = self._is_uncalculated and (self._kind, value) == ("n", "<v>0</v>")
        return value not in ("", "<v></v>") and not is_stand_in


def _refuse_document_type(*declaration: object) -> None:
    raise ValueError("it declares a document type, which could expand without end")
