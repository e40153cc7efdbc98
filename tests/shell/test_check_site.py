import io
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from elefrac_admin.jobs.models import Job


def complaints():
    said = io.StringIO()
    with pytest.raises(CommandError, match="problem"):
        call_command("check_site", stdout=said)
    return said.getvalue()


@pytest.fixture(autouse=True)
def in_memory_counts_as_a_site(db, monkeypatch):
    monkeypatch.setattr("elefrac_admin.checks.require_existing_database", lambda: None)


def test_each_problem_comes_with_its_remedy(settings, monkeypatch):
    long_ago = timezone.now() - timedelta(days=3)
    Job.objects.create(kind="backup", status="succeeded", created_at=long_ago, finished_at=long_ago)
    monkeypatch.setattr("shutil.disk_usage", lambda folder: SimpleNamespace(free=1 << 20))
    monkeypatch.setattr("os.access", lambda *_: False)
    settings.DEBUG = True
    lines = complaints().splitlines()
    remedies = dict(zip(lines[::2], lines[1::2], strict=True))
    expected = {
        "cannot write": "chown",
        "1 MB free": "larger disk",
        "no admin": "createsuperuser",
        "No worker": "Start",
        "overdue": "Jobs page",
        "last backup is from": "Start Backup",
        "Debug pages": "ELEFRAC_DEBUG",
        "plain HTTP": "ELEFRAC_HTTPS",
    }
    assert [
        p for p, fix in expected.items() if not any(p in line and fix in remedies[line] for line in remedies)
    ] == []


def test_newer_data_is_named_and_not_migrated():
    MigrationRecorder(connection).record_applied("ratings", "9999_later")
    assert "from a newer version" in complaints()
    with pytest.raises(CommandError, match="before-upgrade backup"):
        call_command("migrate")
