"""The XML parts of an xlsx file, read a stretch at a time and within limits.

openpyxl builds every cell of a row up to its last styled one, keeps a trace of every row, and cannot give a
formula together with its saved value. So only its knowledge of dates and number formats is used.
"""

import posixpath
from array import array
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, fromstring
from xml.parsers import expat
from zipfile import ZipFile

from elefrac_admin.errors import Refusal

# A full sheet of matches, 1,048,576 rows of 18 columns, unpacks to about 650 MB.
MAX_UNPACKED_BYTES = 1 << 30
MAX_SHARED_TEXT_BYTES = 256 << 20
# Of a part that is read whole, such as the styles.
MAX_SMALL_PART_BYTES = 16 << 20
# Tables shrink to about a tenth. A small file that unpacks far beyond that is only a way to keep us busy.
MAX_PACKING_RATIO = 100
MAX_TAG_BYTES, MAX_DEPTH = 1 << 20, 100
# No column takes text this long, so the rest of a cell is not kept.
CHARACTERS_KEPT = 1000
BYTES_PER_READ = 1 << 16

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
VALUE, TEXT, PRONUNCIATION, SHARED_TEXT = (f"{MAIN} {tag}" for tag in ("v", "t", "rPh", "si"))


class Link(NamedTuple):
    kind: str
    path: str


class Archive:
    def __init__(self, file: Any) -> None:
        self._zip = ZipFile(file)
        if how := why_too_large(self._zip):
            raise too_large(how)

    def require_size(self, path: str, most: int) -> None:
        if self._zip.getinfo(path).file_size > most:
            raise too_large(f"has more than {most >> 20} MB in its part {path!r}")

    def stretches(self, path: str) -> Iterator[bytes]:
        with self._zip.open(path) as part:
            while stretch := part.read(BYTES_PER_READ):
                yield stretch

    def tree(self, path: str) -> Element:
        self.require_size(path, MAX_SMALL_PART_BYTES)
        return fromstring(b"".join(self.stretches(path)))

    def links(self, path: str) -> dict[str, Link]:
        """The parts that this one refers to, by id. The empty path stands for the file itself."""
        folder, name = posixpath.split(path)
        links = {}
        for link in self.tree(posixpath.join(folder, "_rels", f"{name}.rels")):
            target = posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/")
            links[link.attrib["Id"]] = Link(posixpath.basename(link.attrib["Type"]), target)
        return links


class PartParser:
    """Collects the text of values. A subclass acts on the other tags, in `opened` and `closed`."""

    def __init__(self) -> None:
        # `None` until a value begins, since a value that is empty differs from none at all.
        self.text: str | None = None
        self._in_value = self._in_pronunciation = False
        self._depth = 0

    def opened(self, tag: str, attributes: dict[str, str]) -> None:
        pass

    def closed(self, tag: str) -> None:
        pass

    def parse(self, stretches: Iterator[bytes]) -> Iterator[None]:
        """Pauses after each stretch, so that the caller can take what has been found."""
        parser = expat.ParserCreate(namespace_separator=" ")
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._characters
        parser.StartDoctypeDeclHandler = _refuse_document_type
        fed = 0
        for stretch in stretches:
            parser.Parse(stretch)
            fed += len(stretch)
            # The parser keeps in memory an unfinished tag, and every tag that is still open.
            if fed - parser.CurrentByteIndex > MAX_TAG_BYTES or self._depth > MAX_DEPTH:
                raise ValueError("a tag does not end")
            yield
        parser.Parse(b"", True)
        yield

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if tag in (VALUE, TEXT):
            self._in_value = not self._in_pronunciation
            self.text = self.text or ""
        elif tag == PRONUNCIATION:
            self._in_pronunciation = True
        else:
            self.opened(tag, attributes)

    def _characters(self, more: str) -> None:
        if self._in_value:
            self.text = f"{self.text}{more}"[:CHARACTERS_KEPT]

    def _end(self, tag: str) -> None:
        self._depth -= 1
        if self._in_value:
            self._in_value = False
        elif tag == PRONUNCIATION:
            self._in_pronunciation = False
        else:
            self.closed(tag)


class SharedTexts(PartParser):
    """The texts that cells refer to by number. In one buffer, they take less room than their XML."""

    def __init__(self) -> None:
        super().__init__()
        self._joined, self._ends = bytearray(), array("I", [0])

    def read(self, archive: Archive, path: str) -> None:
        archive.require_size(path, MAX_SHARED_TEXT_BYTES)
        for _ in self.parse(archive.stretches(path)):
            pass

    def closed(self, tag: str) -> None:
        if tag == SHARED_TEXT:
            self._joined += (self.text or "").encode()
            self._ends.append(len(self._joined))
            self.text = None

    def __getitem__(self, number: int) -> str:
        return self._joined[self._ends[number] : self._ends[number + 1]].decode()


def why_too_large(archive: ZipFile) -> str:
    parts = archive.infolist()
    unpacked, packed = sum(part.file_size for part in parts), sum(part.compress_size for part in parts)
    if unpacked > MAX_UNPACKED_BYTES:
        return f"unpacks to more than {MAX_UNPACKED_BYTES >> 20:,} MB"
    if unpacked > max(MAX_SMALL_PART_BYTES, MAX_PACKING_RATIO * packed):
        return f"unpacks to more than {MAX_PACKING_RATIO} times its size"
    return ""


def too_large(how: str) -> Refusal:
    return Refusal(f"The workbook {how}. Save it as CSV.")


def _refuse_document_type(*declaration: object) -> None:
    raise ValueError("it declares a document type, which could expand without end")
