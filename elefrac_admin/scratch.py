"""Folders for temporary copies of the site's data. A killed process leaves its own, names and all.

Each has a lock beside it, which its process holds. So a free lock means that the folder is abandoned.
"""

import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from django.conf import settings
from filelock import FileLock

from elefrac_admin.jobs.models import Job

# A backup may be saved among an operator's own files, so a folder must be ours by name and by content.
_OUR_FOLDER = re.compile(r"\.(backup|restore|upload)-\w{8}")
_OUR_FILE = re.compile(r"(draft|copy)(-wal|-shm|-journal)?")


@contextmanager
def scratch_file(parent: Path, purpose: Literal["backup", "restore", "upload"]) -> Iterator[Path]:
    """A path in a private folder, which goes when the block ends."""
    _remove_abandoned_in(parent)
    folder = parent / f".{purpose}-{secrets.token_hex(4)}"
    with _locked(folder):
        folder.mkdir(mode=0o700)
        try:
            yield folder / "copy"
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def remove_abandoned_scratch() -> None:
    unfinished = Job.objects.filter(kind="backup", status__in=[Job.Status.RUNNING, Job.Status.FAILED])
    targets = [asked["path"] for asked in unfinished.values_list("parameters", flat=True) if "path" in asked]
    for parent in {settings.DATA_DIR, settings.BACKUP_DIR, *(Path(target).parent for target in targets)}:
        _remove_abandoned_in(parent)


def _remove_abandoned_in(parent: Path) -> None:
    with suppress(OSError):  # it may be gone, or on another machine
        for folder in list(parent.iterdir()):
            with suppress(OSError):  # it is in use, or another account's
                if _is_ours(folder):
                    with _locked(folder):
                        shutil.rmtree(folder)


def _is_ours(folder: Path) -> bool:
    is_named_so = _OUR_FOLDER.fullmatch(folder.name)
    return bool(is_named_so) and all(_OUR_FILE.fullmatch(file.name) for file in folder.iterdir())


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Raises `TimeoutError` if another process or thread holds the lock."""
    path = Path(f"{folder}.lock")
    held = FileLock(path).acquire(blocking=False)
    try:
        with held:
            yield
    finally:
        with suppress(OSError):
            path.unlink()
