"""Backups into the backup folder. The nightly ones and those made by hand never push each other out."""

import socket
from pathlib import Path

from django.conf import settings
from more_itertools import map_reduce

from elefrac_admin.backups.services import back_up, new_backup_path
from elefrac_admin.jobs.reporting import Progress, Report

NIGHTLY, BY_HAND = "backup", "by-hand"


def back_up_nightly(progress: Progress) -> Report:
    """Counts days and not files, because a job that is killed and tried again can save two in a night."""
    report = _back_up_as(path := new_backup_path(NIGHTLY), progress)
    by_day = map_reduce(saved_as(NIGHTLY), lambda file: file.name.partition("T")[0])
    for files in list(by_day.values())[: -settings.BACKUPS_KEPT]:
        _delete(files, but=path)
    return report


def back_up_by_hand(progress: Progress) -> Report:
    report = _back_up_as(path := new_backup_path(BY_HAND), progress)
    deleted = _delete(saved_as(BY_HAND)[: -settings.BACKUPS_KEPT], but=path)
    report.notes.append(f"The last {settings.BACKUPS_KEPT} made by hand are kept, beside the nightly ones.")
    report.notes.extend(f"Deleted {file.name}." for file in deleted)
    return report


def saved_as(prefix: str) -> list[Path]:
    """The oldest comes first."""
    return sorted(settings.BACKUP_DIR.glob(f"{prefix}-[0-9]*T*Z.sqlite3"))


def _back_up_as(path: Path, progress: Progress) -> Report:
    report = back_up(path, progress)
    if not settings.EMBEDDED_WORKER:  # any worker may have made it
        report.notes.append(f"The file is on {socket.gethostname()}.")
    return report


def _delete(files: list[Path], but: Path) -> list[Path]:
    """Once a clock is set back, the newest file can look like the oldest."""
    old = [file for file in files if file != but]
    for file in old:
        file.unlink(missing_ok=True)
    return old
