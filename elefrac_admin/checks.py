"""Checks of a running installation, each with the way to mend what it finds.

Like Django's own checks that need a database, they run only when one is named, as `check_site` does.
"""

import os
import shutil
from collections.abc import Callable, Iterator
from getpass import getuser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core import checks
from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone
from django.utils.module_loading import import_string

from elefrac_admin.backups.rotation import BY_HAND, NIGHTLY, saved_as
from elefrac_admin.db.schema import is_behind, require_existing_database
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.vitals import OVERDUE_AFTER, overdue_kinds, worker_silence
from elefrac_admin.private_files import database_files, is_exposed, private_files
from elefrac_admin.staff.services import admins
from elefrac_admin.wording import exact_time

TAG = "installation"
# A recalculation holds two sets of ratings for a while, and a backup is another copy.
LEAST_FREE_BYTES, COPIES_OF_THE_DATABASE = 500 << 20, 3

Findings = Iterator[checks.CheckMessage]


def _installation_check(check: Callable[[], Findings]) -> Callable[..., list[checks.CheckMessage]]:
    @checks.register(TAG, deploy=True)
    def run(databases: Any = None, **kwargs: Any) -> list[checks.CheckMessage]:
        return list(check()) if databases else []

    return run


@_installation_check
def check_folders() -> Findings:
    for path in filter(Path.exists, [settings.DATA_DIR, settings.BACKUP_DIR, *database_files()]):
        if not os.access(path, os.R_OK | os.W_OK):
            yield checks.Error(
                f"{getuser()} cannot write to {path}.",
                hint=f"Run: chown -R {getuser()} {path}",
                id="elefrac.E001",
            )
        elif path.is_dir() and os.name == "posix" and path.stat().st_mode & 0o007:
            yield checks.Warning(
                f"Any account on this machine can look into {path}.",
                hint=f"Run: chmod 700 {path}",
                id="elefrac.W001",
            )
    for path in filter(is_exposed, private_files()):
        yield checks.Error(
            f"Other accounts on this machine can read {path}.",
            hint=f"Run: chmod 600 {path}",
            id="elefrac.E011",
        )


@_installation_check
def check_disk() -> Findings:
    size = sum(path.stat().st_size for path in database_files() if path.exists())
    needed = max(LEAST_FREE_BYTES, COPIES_OF_THE_DATABASE * size)
    for folder in filter(Path.exists, [settings.DATA_DIR, settings.BACKUP_DIR]):
        free = shutil.disk_usage(folder).free
        if free < needed:
            yield checks.Error(
                f"The disk of {folder} has {free >> 20:,} MB free, and should have {needed >> 20:,}.",
                hint="Delete old before-upgrade and before-restore backups, or get a larger disk.",
                id="elefrac.E002",
            )


@_installation_check
def check_database_and_jobs() -> Findings:
    try:
        require_existing_database()
        if is_behind(MigrationExecutor(connection)):
            yield checks.Error(
                "The database is from an older version.",
                hint="Restart the site, or run migrate.",
                id="elefrac.E003",
            )
            return
    except (Error, Refusal) as trouble:
        yield checks.Error(
            f"The database cannot be used: {trouble}",
            hint="Give this command the site's settings. On PostgreSQL, see that the server is running.",
            id="elefrac.E004",
        )
        return
    if not admins().exists():
        yield checks.Error("There is no admin.", hint="Run createsuperuser.", id="elefrac.E005")
    if worker_silence():
        if settings.EMBEDDED_WORKER:
            hint = "Start the site with serve."
        else:
            hint = "Start Redis, a worker and the scheduler."
        yield checks.Error("No worker is alive, so no job runs.", hint=hint, id="elefrac.E006")
    if overdue := overdue_kinds():
        yield checks.Error(
            f"The schedule is overdue for: {', '.join(kind.title for kind in overdue)}.",
            hint="The Jobs page says why a job failed. If none has run, start the scheduler.",
            id="elefrac.E007",
        )
    yield from _about_the_last_backup()
    for check in settings.SITE_CHECKS:
        yield from import_string(check)()


@_installation_check
def check_https() -> Findings:
    if settings.DEBUG:
        yield checks.Error(
            "Debug pages show hidden ratings to anyone.", hint="Remove ELEFRAC_DEBUG.", id="elefrac.E009"
        )
    if not settings.HTTPS:
        yield checks.Warning(
            "The site is set up for plain HTTP, which is safe only on this machine.",
            hint="Put it behind an HTTPS proxy, and set ELEFRAC_HTTPS=true.",
            id="elefrac.W002",
        )
    elif not set(settings.ALLOWED_HOSTS) - {"localhost", "127.0.0.1", "[::1]", "ratings.example.org"}:
        yield checks.Error(
            "The site does not know its own name.", hint="Set ELEFRAC_ALLOWED_HOSTS to it.", id="elefrac.E010"
        )


def _about_the_last_backup() -> Findings:
    last = Job.objects.filter(kind="backup", status=Job.Status.SUCCEEDED).order_by("finished_at").last()
    if last is None or last.finished_at is None:
        problem = "No backup has been made."
    elif timezone.now() - last.finished_at > OVERDUE_AFTER:
        problem = f"The last backup is from {exact_time(last.finished_at)}."
    elif settings.EMBEDDED_WORKER and not (last.parameters or saved_as(NIGHTLY) or saved_as(BY_HAND)):
        problem = f"The backups are gone from {settings.BACKUP_DIR}."
    else:
        return
    yield checks.Error(
        problem, hint="Start Backup on the Jobs page, which says why if it fails.", id="elefrac.E008"
    )
