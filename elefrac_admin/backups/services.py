import os
import shutil
import sqlite3
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone
from django.utils.module_loading import import_string

from elefrac_admin import VERSION
from elefrac_admin.audit.services import Actor
from elefrac_admin.backups.copying import (
    Migrations,
    copy_rows,
    lock_all_tables,
    replace_all_rows,
    sqlite_file,
)
from elefrac_admin.db.locks import read_snapshot
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.queue import enter
from elefrac_admin.jobs.reporting import Progress, Report, unobserved
from elefrac_admin.jobs.runner import recover_interrupted
from elefrac_admin.scratch import scratch_file

# Marks a SQLite file as a backup: "ELFR".
APPLICATION_ID = 0x454C4652


def back_up(path: Path, progress: Progress, as_of: Migrations = (), copy: Any = None) -> Report:
    """Saves the site at one moment, or a `copy` of its database. The file appears whole or not at all."""
    require_usable_target(path)
    with scratch_file(path.parent, "backup") as draft:
        draft.touch(mode=0o600)
        one_moment = nullcontext() if copy else read_snapshot()
        with sqlite_file(draft, as_of) as file, transaction.atomic(file.alias), one_moment:
            rows = copy_rows(copy or connection, file, progress, as_of)
            file.cursor().execute(f"PRAGMA application_id = {APPLICATION_ID}")
            # The job that wrote this file did finish, or there would be no file.
            Job.objects.using(file.alias).filter(kind="backup", status=Job.Status.RUNNING).update(
                status=Job.Status.SUCCEEDED, open_request="", finished_at=timezone.now()
            )
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    return Report(f"Saved {rows:,} rows to {path}.")


def require_usable_target(path: Path) -> None:
    if path.exists() and path.stat().st_size and not _is_backup(path):
        raise Refusal(f"{path} exists and is not a backup, so it was left alone. Choose another name.")
    if not path.parent.is_dir():
        raise Refusal(f"The folder {path.parent} does not exist.")
    if not os.access(path.parent, os.W_OK):
        raise Refusal(f"The folder {path.parent} cannot be written to. Save the backup somewhere else.")


def back_up_before_upgrade(applied: Migrations) -> Path:
    """The file keeps the old schema, so that the old version can restore it.

    An upgrade that fails is undone, so a service that is restarted writes the same file again.
    """
    settings.BACKUP_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = settings.BACKUP_DIR / f"before-upgrade-to-{VERSION}-from-step-{len(applied)}.sqlite3"
    back_up(path, unobserved, applied)
    return path


def restore(path: Path, actor: Actor, reason: str, progress: Progress) -> Report:
    """Replaces everything stored, all or nothing, after saving what it replaces."""
    if not _is_backup(path):
        raise Refusal(f"{path} is not a backup of this site." if path.exists() else f"{path} does not exist.")
    recover_interrupted()
    job = Job(kind="restore", status=Job.Status.SUCCEEDED, started_at=timezone.now())
    with scratch_file(settings.DATA_DIR, "restore") as copy:
        shutil.copyfile(path, copy)
        _require_intact(copy)
        with sqlite_file(copy) as file, transaction.atomic():
            lock_all_tables()
            if running := Job.objects.filter(status=Job.Status.RUNNING).first():
                raise Refusal(f"{running} is running. Restore when it has finished.")
            replaced = new_backup_path("before-restore")
            back_up(replaced, progress)

            notes = [f"What they replaced is saved as {replaced}.", "Everyone is logged out."]
            for step in settings.RESTORE_STEPS:
                notes += import_string(step)(file.alias)
            rows = replace_all_rows(file, progress)

            report = Report(f"Restored {rows:,} rows.", notes)
            job.finished_at, job.report = timezone.now(), vars(report)
            enter(job, actor, reason)
    return report


def new_backup_path(prefix: str) -> Path:
    settings.BACKUP_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    return settings.BACKUP_DIR / f"{prefix}-{timezone.now():%Y%m%dT%H%M%S.%f}Z.sqlite3"


def _is_backup(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        header = file.read(72)
    return header.startswith(b"SQLite format 3") and int.from_bytes(header[68:]) == APPLICATION_ID


def _require_intact(path: Path) -> None:
    try:
        with closing(sqlite3.connect(path)) as file:
            (verdict,) = file.execute("PRAGMA integrity_check(1)").fetchone()
    except sqlite3.DatabaseError as error:
        verdict = str(error)
    if verdict != "ok":
        raise Refusal(f"The backup is damaged ({verdict}), so nothing was restored.")
