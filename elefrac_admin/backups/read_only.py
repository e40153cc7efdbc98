"""Backs up a SQLite site that cannot be written to, as on a failing disk or a mounted snapshot.

Even to read, the site's own connection writes beside the database, and so do its locks. So this reads a copy.
"""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from django.conf import settings
from django.db.migrations.executor import MigrationExecutor

from elefrac_admin.backups.copying import connected_to
from elefrac_admin.backups.services import back_up, require_usable_target
from elefrac_admin.db.schema import is_from_newer_version
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.private_files import database_files
from elefrac_admin.scratch import scratch_file


def is_read_only() -> bool:
    files = database_files()
    if not files or not files[0].exists():
        return False
    return not all(os.access(path, os.W_OK) for path in (settings.DATA_DIR, files[0].parent, files[0]))


def back_up_read_only(path: Path, progress: Progress) -> Report:
    """A site from an older version cannot be migrated where it is, so it is saved in its own format."""
    require_usable_target(path)
    with scratch_file(path.parent, "backup") as copy:
        _copy_database(copy)
        with connected_to(copy) as source:
            executor = MigrationExecutor(source)
            if not executor.loader.applied_migrations:
                raise Refusal(f"There is no site in {database_files()[0]}.")
            if is_from_newer_version(executor):
                raise Refusal("The database is from a newer version. Back it up with that one.")
            report = back_up(path, progress, tuple(executor.loader.applied_migrations), source)
    report.notes.append("The site is read-only, so this backup is not in its list of jobs.")
    return report


def _copy_database(copy: Path) -> None:
    database, log, index = database_files()
    if log.exists() and index.exists():  # a site may be at work on it, and SQLite reads one moment
        with (
            closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as source,
            closing(sqlite3.connect(copy)) as target,
        ):
            source.backup(target)
        return
    # Without those two files SQLite cannot open it here, and no process has it open.
    before = _last_changes(database, log)
    shutil.copyfile(database, copy)
    if log.exists():
        shutil.copyfile(log, f"{copy}-wal")
    if _last_changes(database, log) != before:
        raise Refusal("The database changed while it was being read, so nothing was saved. Try again.")


def _last_changes(*files: Path) -> list[int]:
    return [file.stat().st_mtime_ns for file in files if file.exists()]
