import os
import shutil
import socket
import sqlite3
import time
from contextlib import closing, suppress
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone

from elefrac_admin import VERSION
from elefrac_admin.audit.services import Actor
from elefrac_admin.backups.copying import (
    Migrations,
    copy_rows,
    lock_all_tables,
    replace_all_rows,
    sqlite_file,
)
from elefrac_admin.backups.signals import cleaning_backup, restoring
from elefrac_admin.db.locks import read_snapshot
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.queue import enter
from elefrac_admin.jobs.reporting import Progress, Report, unobserved
from elefrac_admin.jobs.runner import recover_interrupted

# Marks a SQLite file as a backup: "ELFR".
APPLICATION_ID = 0x454C4652
DRAFT_ABANDONED_AFTER = timedelta(hours=12)


def back_up(path: Path, progress: Progress, as_of: Migrations = ()) -> Report:
    """Saves the site as it is at one moment. The file appears whole or not at all."""
    if path.exists() and path.stat().st_size and not _is_backup(path):
        raise Refusal(f"{path} exists and is not a backup, so it was left alone. Choose another name.")
    if not path.parent.is_dir():
        raise Refusal(f"The folder {path.parent} does not exist.")
    with TemporaryDirectory(dir=path.parent, prefix=".backup-") as scratch:
        draft = Path(scratch) / "draft"
        draft.touch(mode=0o600)
        with sqlite_file(draft, as_of) as file, transaction.atomic(file.alias), read_snapshot():
            rows = copy_rows(connection, file, progress, as_of)
            file.cursor().execute(f"PRAGMA application_id = {APPLICATION_ID}")
            # The job that wrote this file did finish, or there would be no file.
            Job.objects.using(file.alias).filter(kind="backup", status=Job.Status.RUNNING).update(
                status=Job.Status.SUCCEEDED, open_request="", finished_at=timezone.now()
            )
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    return Report(f"Saved {rows:,} rows to {path}.")


def back_up_and_rotate(progress: Progress) -> Report:
    report = back_up(_new_backup_path("backup"), progress)
    for old in sorted(settings.BACKUP_DIR.glob("backup-*Z.sqlite3"))[: -settings.BACKUPS_KEPT]:
        old.unlink(missing_ok=True)
    # A killed backup leaves its draft, which would outlive the backups and any identity erased since.
    for scratch in settings.BACKUP_DIR.glob(".backup-*"):
        with suppress(FileNotFoundError):
            if time.time() - scratch.stat().st_mtime > DRAFT_ABANDONED_AFTER.total_seconds():
                shutil.rmtree(scratch)
    if not settings.EMBEDDED_WORKER:  # any worker may have made it
        report.notes.append(f"The file is on {socket.gethostname()}.")
    return report


def back_up_before_upgrade(applied: Migrations) -> Path:
    """The file keeps the old schema, so that the old version can restore it.

    A service that fails and is restarted writes the same file again, and cannot fill the disk.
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
    with TemporaryDirectory(dir=settings.DATA_DIR, prefix=".restore-") as scratch:
        copy = shutil.copyfile(path, Path(scratch) / "copy")
        _require_intact(copy)
        with sqlite_file(copy) as file, transaction.atomic():
            lock_all_tables()
            if running := Job.objects.filter(status=Job.Status.RUNNING).first():
                raise Refusal(f"{running} is running. Restore when it has finished.")
            replaced = _new_backup_path("before-restore")
            back_up(replaced, progress)

            notes = [f"What they replaced is saved as {replaced}.", "Everyone is logged out."]
            for signal in (cleaning_backup, restoring):
                for _, remarks in signal.send(None, backup=file.alias):
                    notes.extend(cast(list[str], remarks))
            rows = replace_all_rows(file, progress)

            report = Report(f"Restored {rows:,} rows.", notes)
            job.finished_at, job.report = timezone.now(), vars(report)
            enter(job, actor, reason)
    return report


def _new_backup_path(prefix: str) -> Path:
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
