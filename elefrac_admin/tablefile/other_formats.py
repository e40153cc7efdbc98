"""Files that hold a table in a form that is not read, and how to save each so that it is."""

import io
import re
from contextlib import suppress
from zipfile import ZipFile

from elefrac_admin.errors import Refusal

BYTES_LOOKED_AT = 2000

_SAVE_AS = "Open it in a spreadsheet program, and save it as .xlsx or CSV."
_BY_START = {
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Excel file. Save it as .xlsx or CSV.",
    rb"%PDF-": "a PDF. Save the spreadsheet that it was made from as .xlsx or CSV.",
    rb"\x89PNG|\xff\xd8\xff": "a picture. Save the spreadsheet that it shows as .xlsx or CSV.",
    rb"SQLite format 3\0": "an SQLite database. Export its table as CSV.",
    rb"\x1f\x8b|7z\xbc\xaf|Rar!\x1a": "a packed file. Unpack it, and import the CSV or .xlsx file inside.",
    rb"\{\\rtf": "a text document. Copy its table into a spreadsheet, and save that as .xlsx or CSV.",
    rb"""\{\s*["}]|\[\s*(\{|\[\s*["\d]|\]\s*$)""": (
        "JSON. Save it as CSV, with a row of titles and then a row for each record. "
        "In Excel, Data > Get Data > From File > From JSON makes such a table."
    ),
    rb"(?is)(<(\?xml|!--).*?>\s*)?<(!doctype html|html|head|meta|body|style|table)[\s>]|MIME-Version:": (
        f"a web page (HTML), whatever its name ends in. {_SAVE_AS}"
    ),
    rb"<\?xml": f"XML. {_SAVE_AS}",
}
_BY_MEMBER = {
    "content.xml": f"an OpenDocument file, such as .ods. {_SAVE_AS}",
    "Index/Document.iwa": "an Apple Numbers file. In Numbers, choose File > Export To > Excel or CSV.",
    "xl/workbook.bin": f"a binary Excel workbook (.xlsb). {_SAVE_AS}",
    "word/document.xml": "a Word document. Copy its table into a spreadsheet, and save that as .xlsx or CSV.",
}
_LINKS, _STRICT = "_rels/.rels", b"purl.oclc.org/ooxml"


def refuse_other_format(start: bytes) -> None:
    start = start.removeprefix(b"\xef\xbb\xbf").lstrip()
    for pattern, what in _BY_START.items():
        if re.match(pattern, start):
            raise Refusal(f"This is {what}")


def refuse_other_zip(content: bytes) -> None:
    what = ""
    with suppress(Exception):  # The reader of workbooks reports a damaged zip.
        what = _kind_of_zip(ZipFile(io.BytesIO(content)))
    if what:
        raise Refusal(f"This is {what}")


def _kind_of_zip(archive: ZipFile) -> str:
    members = archive.namelist()
    for member, what in _BY_MEMBER.items():
        if member in members:
            return what
    if any(member.lower().endswith((".csv", ".xlsx")) for member in members) and _LINKS not in members:
        return "a zip of other files. Unpack it, and import one file at a time."
    with archive.open(_LINKS) as links:
        if _STRICT in links.read(BYTES_LOOKED_AT):
            return 'a Strict Open XML workbook. In Excel, save it as "Excel Workbook (.xlsx)" or as CSV.'
    return ""
