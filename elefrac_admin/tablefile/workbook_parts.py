"""The parts of an xlsx file, read a stretch at a time and within limits."""

import posixpath
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from elefrac_admin.errors import Refusal

# A full sheet of matches, 1,048,576 rows of 18 columns, unpacks to about 650 MB.
MAX_UNPACKED_BYTES = 1 << 30
MAX_SHARED_TEXT_BYTES = 256 << 20
# Of a part that is read whole, such as the styles.
MAX_SMALL_PART_BYTES = 16 << 20
# Tables shrink to about a tenth. A small file that unpacks far beyond that is only a way to keep us busy.
MAX_PACKING_RATIO = 100
BYTES_PER_READ = 1 << 16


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
