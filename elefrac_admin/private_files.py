"""Keeps the site's files from the machine's other accounts.

Folders that exist are left as they are, because an operator may name one that is shared.
"""

import os
from contextlib import suppress
from pathlib import Path

from django.conf import settings

GROUP_AND_OTHERS = 0o077
BACKUP_PREFIXES = ("backup", "by-hand", "before-restore", "before-upgrade")


def make_new_files_private() -> None:
    """This also holds for the files that SQLite makes by itself."""
    os.umask(GROUP_AND_OTHERS)


def make_existing_files_private() -> None:
    for path in private_files():
        with suppress(OSError):  # it is read-only or another account's, and `check_site` says so
            if is_exposed(path):
                path.chmod(path.stat().st_mode & ~GROUP_AND_OTHERS)


def private_files() -> list[Path]:
    files = [settings.DATA_DIR / "secret-key", *database_files()]
    with suppress(OSError):  # a backup folder that is out of reach must not stop the site
        for prefix in BACKUP_PREFIXES:
            files += settings.BACKUP_DIR.glob(f"{prefix}-*.sqlite3")
    return files


def is_exposed(path: Path) -> bool:
    return os.name == "posix" and path.is_file() and bool(path.stat().st_mode & GROUP_AND_OTHERS)


def database_files() -> list[Path]:
    """SQLite's file, its log and the log's index. The last two exist only at times."""
    database = settings.DATABASES["default"]
    if "sqlite" not in database["ENGINE"]:
        return []
    name = Path(database["NAME"]).resolve()
    return [Path(f"{name}{ending}") for ending in ("", "-wal", "-shm")]
