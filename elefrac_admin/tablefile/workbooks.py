"""An xlsx workbook, which openpyxl reads from a trimmed copy."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import load_workbook
from openpyxl.xml.constants import CONTYPES_NS, PKG_REL_NS, REL_NS, SHARED_STRINGS, XLSX

from elefrac_admin.errors import Refusal
from elefrac_admin.tablefile import workbook_parts
from elefrac_admin.tablefile.sheets import LoadedSheet, Sheet
from elefrac_admin.tablefile.trimming import MAIN, SHARED_TEXTS, STYLES, SheetTrimmer, Trimmer
from elefrac_admin.tablefile.workbook_parts import Archive

_TRUE = ("1", "true")

# It warns of the styles that were trimmed, and of dates out of range, which are reported with their row.
warnings.filterwarnings("ignore", module="openpyxl")


def sheets_of(file: BinaryIO) -> list[Sheet]:
    with _refusing_damage():
        return Workbook(Archive(file)).sheets


class Workbook:
    def __init__(self, archive: Archive) -> None:
        path = dict(archive.links("").values())["officeDocument"]
        book, links = archive.tree(path), archive.links(path)
        self._archive, self._paths = archive, dict(links.values())
        self._options = {name: value for element in book for name, value in element.items()}
        if "styles" in self._paths:
            archive.require_size(self._paths["styles"], workbook_parts.MAX_SMALL_PART_BYTES)
        if "sharedStrings" in self._paths:
            archive.require_size(self._paths["sharedStrings"], workbook_parts.MAX_SHARED_TEXT_BYTES)

        loaded = cache(self._load)
        self.sheets: list[Sheet] = []
        for sheet in book.iterfind("{*}sheets/{*}sheet"):
            link = links.get(sheet.get(f"{{{REL_NS}}}id", ""))
            if link and link.kind == "worksheet":
                self.sheets.append(Sheet(sheet.attrib["name"], archive, link.path, loaded))

    def _load(self, most_rows: int | None) -> dict[str, LoadedSheet]:
        """Returns each sheet by the path of its part."""
        is_uncalculated = self._options.get("fullCalcOnLoad") in _TRUE
        sheets = {sheet.path: SheetTrimmer(most_rows, is_uncalculated) for sheet in self.sheets}
        parts: list[tuple[str, str, Trimmer]] = [
            (path, f"sheet{number}", trimmer) for number, (path, trimmer) in enumerate(sheets.items())
        ]
        for kind, kept in (("styles", STYLES), ("sharedStrings", SHARED_TEXTS)):
            parts += [(self._paths[kind], kind, Trimmer(kept))] if kind in self._paths else []
        with _refusing_damage():
            with ZipFile(packed := io.BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as copy:
                for name, content in self._lists_of_parts(len(sheets)).items():
                    copy.writestr(name, content)
                for path, name, trimmer in parts:
                    with copy.open(f"xl/{name}.xml", "w", force_zip64=True) as part:
                        trimmer.copy(self._archive.stretches(path), part)
            book = load_workbook(packed, read_only=True, data_only=True)
        return dict(zip(sheets, map(LoadedSheet, book.worksheets, sheets.values()), strict=True))

    def _lists_of_parts(self, count: int) -> dict[str, str]:
        types = f'<Override PartName="/xl/workbook.xml" ContentType="{XLSX}"/>'
        if "sharedStrings" in self._paths:
            types += f'<Override PartName="/xl/sharedStrings.xml" ContentType="{SHARED_STRINGS}"/>'
        sheets = "".join(f'<sheet name="{n}" sheetId="{n}" r:id="id{n}"/>' for n in range(count))
        links = "".join(
            f'<Relationship Id="id{n}" Type="{REL_NS}/worksheet" Target="sheet{n}.xml"/>'
            for n in range(count)
        )
        settings = f'<workbookPr date1904="{int(self._options.get("date1904") in _TRUE)}"/>'
        return {
            "[Content_Types].xml": f'<Types xmlns="{CONTYPES_NS}">{types}</Types>',
            "xl/_rels/workbook.xml.rels": f'<Relationships xmlns="{PKG_REL_NS}">{links}</Relationships>',
            "xl/workbook.xml": (
                f'<workbook xmlns="{MAIN}" xmlns:r="{REL_NS}">{settings}<sheets>{sheets}</sheets></workbook>'
            ),
        }


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except Refusal:
        raise
    except Exception as error:  # the zip and XML parsers raise many kinds
        raise Refusal(f"This is not a readable xlsx workbook ({error}).") from None
