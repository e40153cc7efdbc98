"""Some CSV files that belong together, in a folder or in a zip."""

from collections.abc import Collection
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any
from zipfile import BadZipFile, ZipFile
from zlib import error as BadStream

from elefrac_admin.errors import Refusal
from elefrac_admin.tablefile.grids import Grid, grids_of_bytes, open_grids
from elefrac_admin.tablefile.source import Source
from elefrac_admin.tablefile.workbook_parts import why_too_large


def holds(source: Source, name: str) -> bool:
    with suppress(BadZipFile, OSError), ZipFile(source.path) as archive:
        return name in map(_plain_name, archive.namelist())
    return False


def open_files(source: Source, names: Collection[str]) -> dict[str, list[Grid]]:
    """Opens those of the named files that are there, at any depth in a zip and in any letter case."""
    path = Path(source.path)
    if source.sheets:
        raise Refusal("Only a workbook has sheets. Leave out --sheet.")
    if path.is_dir():
        found = {file.name.lower(): file for file in path.iterdir() if file.name.lower() in names}
        return {name: open_grids(source._replace(path=str(file), name=name)) for name, file in found.items()}
    try:
        archive = ZipFile(path)
        if how := why_too_large(archive):
            raise Refusal(f"The zip {how}. Unpack it, and import the folder with the command line.")
        members: dict[str, str] = {}
        for member in archive.namelist():
            name = _plain_name(member)
            if name in names and members.setdefault(name, member) != member:
                raise Refusal(f"The zip holds {name} more than once. Zip one dump at a time.")
        openers: dict[str, Any] = {name: partial(archive.open, member) for name, member in members.items()}
        return {name: grids_of_bytes(opener, source) for name, opener in openers.items()}
    except OSError as error:
        raise Refusal(f"Cannot read {source.name}: {error.strerror or error}.") from None
    # A password raises the last, and so does a way of packing that Python lacks.
    except (BadZipFile, BadStream, EOFError, RuntimeError) as error:
        raise Refusal(f"{source.name} is neither a folder nor a readable zip ({error}).") from None


def _plain_name(member: str) -> str:
    return PurePosixPath(member.replace("\\", "/")).name.lower()
