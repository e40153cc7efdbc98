"""An xlsx workbook: its sheets, and what a cell's stored value looks like to its author."""

import re
from datetime import time, timedelta
from functools import lru_cache
from typing import BinaryIO

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel, from_ISO8601

from elefrac_admin.errors import Refusal
from elefrac_admin.tablefile.sheets import Sheet
from elefrac_admin.tablefile.values import TwoPartSpan, TwoPartTime
from elefrac_admin.tablefile.workbook_parts import Archive, SharedTexts

VALUES_REMEMBERED = 20_000
_LINK_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_ESCAPED = re.compile("_x(00[01][0-9A-Fa-f]|005[Ff])_")
_TRUE = ("1", "true")


def sheets_of(file: BinaryIO) -> list[Sheet]:
    try:
        return Workbook(Archive(file)).sheets
    except Refusal:
        raise
    except Exception as error:  # the zip and XML parsers raise many kinds
        raise Refusal(f"This is not a readable xlsx workbook ({error}).") from None


class Workbook:
    def __init__(self, archive: Archive) -> None:
        path = dict(archive.links("").values())["officeDocument"]
        book, links = archive.tree(path), archive.links(path)
        paths = dict(links.values())
        options = {name: value for element in book for name, value in element.items()}

        self._epoch = MAC_EPOCH if options.get("date1904") in _TRUE else WINDOWS_EPOCH
        self._formats = _number_formats(archive, paths["styles"]) if "styles" in paths else {}
        self._texts = SharedTexts()
        if "sharedStrings" in paths:
            self._texts.read(archive, paths["sharedStrings"])

        shown = lru_cache(VALUES_REMEMBERED)(self._shown)
        is_uncalculated = options.get("fullCalcOnLoad") in _TRUE
        self.sheets: list[Sheet] = []
        for sheet in book.iterfind("{*}sheets/{*}sheet"):
            link = links.get(sheet.get(_LINK_ID, ""))
            if link and link.kind == "worksheet":
                self.sheets.append(Sheet(sheet.attrib["name"], archive, link.path, shown, is_uncalculated))

    def _shown(self, kind: str, style: str, text: str) -> object:
        match kind:
            case "s":
                return _unescaped(self._texts[int(text)])
            case "n":
                return self._number(text, self._formats.get(style, ""))
            case "b":
                return text in _TRUE
            case "d":
                return from_ISO8601(text)
        return _unescaped(text)

    def _number(self, text: str, number_format: str) -> object:
        number = float(text) if re.search("[.Ee]", text) else int(text)
        if _is_date_format(number_format):
            try:
                moment = from_excel(number, self._epoch, timedelta=is_timedelta_format(number_format))
            except (OverflowError, ValueError):
                return "#VALUE!"
            return _as_typed(moment, number_format)
        if isinstance(number, float) and not number.is_integer():
            return number
        whole = int(number)
        if re.fullmatch("00+", number_format) and len(str(whole)) < len(number_format):
            return str(whole).zfill(len(number_format))  # 7 shown as 007
        return whole


def _unescaped(text: str) -> str:
    """A workbook writes a control character, such as the first half of a line break, as `_x000D_`."""
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), text).replace("\r\n", "\n")


def _as_typed(value: object, number_format: str) -> object:
    """A spreadsheet takes `12:34` for hours and minutes, and then shows no seconds."""
    if "s" in number_format.lower().replace("[$-x-systime]", ""):
        return value
    if isinstance(value, time) and not (value.second or value.microsecond):
        return TwoPartTime(value.hour, value.minute)
    if isinstance(value, timedelta) and value >= timedelta() and not value % timedelta(minutes=1):
        return TwoPartSpan(value.days, value.seconds)
    return value


_is_date_format = lru_cache(is_date_format)


def _number_formats(archive: Archive, path: str) -> dict[str, str]:
    """Gives each format by the number of its style, as cells write that."""
    styles = archive.tree(path)
    codes = {str(number): code for number, code in BUILTIN_FORMATS.items()}
    for own in styles.iterfind("{*}numFmts/{*}numFmt"):
        codes[own.attrib["numFmtId"]] = own.attrib["formatCode"]
    return {
        str(number): codes.get(style.get("numFmtId", "0"), "")
        for number, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    }
