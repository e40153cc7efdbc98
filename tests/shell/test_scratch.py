"""Temporary copies hold names, so none may outlive its process."""

import os
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from elefrac_admin.backups.services import back_up
from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.tasks import sweep
from elefrac_admin.tablefile import forms
from elefrac_admin.tablefile.uploads import on_this_machine
from tests.support.corrections import correct
from tests.support.history import command, import_players
from tests.support.killing import run_until_killed
from tests.support.sites import Site
from tests.support.threads import together


@pytest.fixture(autouse=True)
def folders(settings, tmp_path):
    settings.BACKUP_DIR = tmp_path / "backups"


def leave(path):
    path.parent.mkdir(parents=True)
    path.write_text("Quillon")
    return path.parent


def test_the_next_start_removes_what_a_killed_backup_left_beside_its_file(tmp_path):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    with Site(tmp_path) as site:
        run_until_killed(site, "PRAGMA application_id", "backup", elsewhere / "site.sqlite3")
        assert list(elsewhere.glob(".backup-*/*"))
        site.env["CELERY_BROKER_URL"] = "memory://"  # so there is no worker, and no sweep
        site.serve()
        assert list(elsewhere.iterdir()) == []


@pytest.mark.parametrize("remover", ["sweep", "erasure", "command"])
def test_abandoned_copies_go_and_an_operators_folders_stay(transactional_db, admin, settings, remover):
    import_players("player_id\ngone\n")
    abandoned = [
        leave(settings.DATA_DIR / ".restore-a1b2_c3d/copy"),
        leave(settings.DATA_DIR / ".upload-a1b2_c3d/copy"),
        leave(settings.BACKUP_DIR / ".backup-a1b2_c3d/draft"),
    ]
    theirs = [
        leave(settings.BACKUP_DIR / ".backup-settings/notes.txt"),
        leave(settings.BACKUP_DIR / ".backup-old/copy"),
    ]
    {
        "sweep": sweep,
        "erasure": lambda: correct(admin, "erase", "gone"),
        "command": lambda: command("export_event_points"),
    }[remover]()
    assert list(filter(Path.exists, abandoned + theirs)) == theirs


def test_a_copy_that_is_in_use_stays(transactional_db, settings):
    settings.BACKUP_DIR.mkdir()
    import_players("player_id\nash\n")
    seen = []

    def meanwhile(*_):
        if not seen:
            together(sweep)
            seen.extend(settings.BACKUP_DIR.glob(".backup-*/*"))

    back_up(saved := settings.BACKUP_DIR / "site.sqlite3", meanwhile)
    assert (len(seen), list(settings.BACKUP_DIR.iterdir())) == (1, [saved])


def test_a_large_upload_arrives_whole_in_a_file_that_has_no_name(admin, monkeypatch):
    content, links, store = b"player_id\n" + b"Quillon\n" * 400_000, [], forms.store_upload

    def watched_store(file):
        links.append(os.fstat(file.fileno()).st_nlink)
        return store(file)

    monkeypatch.setattr(forms, "store_upload", watched_store)
    admin.post("/jobs/new/import_players/", {"file": SimpleUploadedFile("players.csv", content)})
    assert links == [0]
    with on_this_machine(Job.objects.get().parameters["source"]) as source:
        assert (source.name, Path(source.path).read_bytes() == content) == ("players.csv", True)
