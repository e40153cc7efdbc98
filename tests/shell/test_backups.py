import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.core.management import CommandError

from elefrac_admin.audit.services import Actor
from elefrac_admin.backups.services import back_up
from elefrac_admin.db.locks import process_lock
from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.queue import start_job
from elefrac_admin.models import SigningKey
from elefrac_admin.tablefile.uploads import discard_all_uploads, on_this_machine, store_upload
from matchmaking.demo.community import ensure_community
from matchmaking.models import BalanceDecision, ReceivedResult, Wave, WaveLobby
from ratings.models import Match
from tests.support import example
from tests.support.history import command, derived_state, ratings, work_off_jobs
from tests.support.pages import text_of
from tests.support.threads import together

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def folders(settings, tmp_path):
    settings.BACKUP_DIR = tmp_path / "backups"


@pytest.fixture
def backup(tmp_path):
    return tmp_path / "saved.sqlite3"


def everything():
    return (
        derived_state(),
        command("export_event_points"),
        *(
            list(model.objects.order_by("pk").values())
            for model in (BalanceDecision, ReceivedResult, Wave, WaveLobby)
        ),
    )


def test_a_restore_brings_back_identical_ratings_and_records(server, staff, backup, settings):
    ensure_community(players=30, matches=60)
    upload = {"path": "", "upload": store_upload(ContentFile(b"\x00 a file"))}
    SigningKey.objects.create(value="not for backups")
    saved = everything()
    command("backup", backup)

    assert b"not for backups" not in backup.read_bytes()
    discard_all_uploads()
    server.result("later", "x", "y")
    command("seed_accounts", "--before", "2100-01-01")
    changed = everything()
    command("restore", backup, "--reason", "A mistake")

    assert everything() == saved != changed
    with on_this_machine(upload) as source:
        assert Path(source.path).read_bytes() == b"\x00 a file"
    assert SigningKey.objects.exists()
    assert list(Job.objects.order_by("pk").values_list("kind", "status"))[-2:] == [
        ("backup", "succeeded"),
        ("restore", "succeeded"),
    ]
    assert staff.get("/").status_code == 302
    assert server.result("after", "x", "y") == ("accepted", "after")

    command("restore", next(settings.BACKUP_DIR.glob("before-restore-*")))
    assert everything() == changed


def test_a_backup_is_of_one_moment_while_results_keep_coming(example_history, server, backup):
    saved, answers = everything(), []

    def meanwhile(*_):
        number = len(answers)
        answers.extend(together(lambda: server.result(f"during-{number}", "ash", "dune", minute=number)))

    back_up(backup, meanwhile)
    assert {status for status, _ in answers} == {"accepted"}
    command("restore", backup)
    assert everything() == saved


def lay_out(folder, names):
    folder.mkdir()
    for name in names:
        (folder / name).touch()
    return set(names)


def test_backups_by_hand_leave_the_nightly_ones_and_say_what_they_delete(settings, admin):
    nights = [f"backup-2020010{day}T001000.000000Z.sqlite3" for day in range(1, 8)]
    by_hand = [f"by-hand-20200107T12000{second}.000000Z.sqlite3" for second in range(7)]
    before = lay_out(settings.BACKUP_DIR, nights + by_hand)
    page = admin.post("/jobs/new/backup/").url
    work_off_jobs()
    after = {path.name for path in settings.BACKUP_DIR.iterdir()}
    assert (before - after, len(after)) == ({by_hand[0]}, 14)
    assert f"Deleted {by_hand[0]}" in text_of(admin.get(page))


@pytest.mark.parametrize(("year", "oldest_goes"), [(2020, True), (2999, False)])
def test_the_nightly_backup_keeps_a_week_of_nights_and_never_deletes_itself(settings, year, oldest_goes):
    nights = [f"backup-{year}010{day}T001000.000000Z.sqlite3" for day in range(1, 8)]
    others = [f"backup-{year}0107T001500.000000Z.sqlite3", "by-hand-20200101T120000.000000Z.sqlite3"]
    before = lay_out(settings.BACKUP_DIR, nights + others)
    start_job("backup", Actor.automatic())
    work_off_jobs()
    after = {path.name for path in settings.BACKUP_DIR.iterdir()}
    assert (before - after, len(after - before)) == ({nights[0]} if oldest_goes else set(), 1)


def from_the_future(path):
    with closing(sqlite3.connect(path)) as file, file:
        file.execute(
            "INSERT INTO django_migrations (app, name, applied) VALUES ('ratings', '9999', '2030-01-01')"
        )


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.unlink(), "does not exist"),
        (lambda path: path.write_text(example.MATCHES), "not a backup"),
        (lambda path: path.write_bytes(path.read_bytes()[:50_000]), "damaged"),
        (from_the_future, "newer version"),
    ],
)
def test_a_bad_backup_restores_nothing(example_history, backup, spoil, cause):
    command("backup", backup)
    spoil(backup)
    with pytest.raises(CommandError, match=cause):
        command("restore", backup)
    assert Match.objects.count() == 5


def test_a_restore_that_fails_half_way_changes_nothing(example_history, server, backup, monkeypatch):
    command("backup", backup)
    server.result("later", "x", "y")
    monkeypatch.setattr("elefrac_admin.backups.services.enter", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        command("restore", backup)
    assert "x" in ratings()


def test_a_restore_is_refused_while_a_job_runs(backup):
    command("backup", backup)
    job = Job.objects.create(kind="recalculate", status="running")
    with process_lock(job.lock_name), pytest.raises(CommandError, match="is running"):
        together(lambda: command("restore", backup))


def test_a_backup_overwrites_only_another_backup(backup, tmp_path):
    for _ in range(2):
        command("backup", backup)
    (precious := tmp_path / "matches.csv").write_text(example.MATCHES)
    with pytest.raises(CommandError, match="left alone"):
        command("backup", precious)
    assert precious.read_text() == example.MATCHES
