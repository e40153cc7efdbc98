from datetime import timedelta
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.utils import timezone

from elefrac_admin.jobs.models import Job
from elefrac_admin.models import UploadPiece
from elefrac_admin.tablefile.source import Source
from elefrac_admin.tablefile.uploads import (
    PIECE_BYTES,
    discard_all_uploads,
    discard_old_uploads,
    discard_upload,
    on_this_machine,
    store_upload,
)
from tests.support import example
from tests.support.corrections import correct
from tests.support.history import import_players, work_off_jobs
from tests.support.pages import text_of


def test_a_large_upload_is_stored_once_and_comes_back_whole(db):
    content = b"".join(bytes([letter]) * (PIECE_BYTES - 1) for letter in b"abc")
    (digest,) = {store_upload(ContentFile(content)) for _ in range(2)}
    assert UploadPiece.objects.count() == 3
    with on_this_machine({"path": "", "upload": digest}) as source:
        assert Path(source.path).read_bytes() == Path(source.path).read_bytes() == content


def test_a_preview_whose_upload_was_deleted_cannot_be_applied(admin):
    file = SimpleUploadedFile("history.csv", example.MATCHES.encode())
    preview = admin.post("/jobs/new/import_matches/", {"file": file}).url
    work_off_jobs()
    discard_all_uploads()
    applied = admin.post(f"{preview}apply/").url
    work_off_jobs()
    assert "history.csv is no longer stored. Upload it again." in text_of(admin.get(applied))


def test_a_players_upload_that_names_someone_erased_goes_once_it_is_imported(admin):
    import_players("player_id\ngone\n")
    correct(admin, "erase", "gone")
    file = SimpleUploadedFile("players.csv", b"player_id,player_name\ngone,Quillon\n")
    preview = admin.post("/jobs/new/import_players/", {"file": file}).url
    work_off_jobs()
    assert UploadPiece.objects.exists()
    admin.post(f"{preview}apply/")
    work_off_jobs()
    assert not UploadPiece.objects.exists()


@pytest.mark.parametrize(
    ("days_since_each_job", "is_kept"), [([], True), ([8], False), ([8, 6], True), ([8, None], True)]
)
def test_an_upload_is_kept_until_a_week_after_its_last_job(db, days_since_each_job, is_kept):
    source = Source("", upload=store_upload(ContentFile(b"player_id")))._asdict()
    for days in days_since_each_job:
        finished_at = days and timezone.now() - timedelta(days)
        Job.objects.create(kind="import_players", parameters={"source": source}, finished_at=finished_at)
    discard_old_uploads()
    assert UploadPiece.objects.exists() == is_kept


def test_a_discarded_upload_is_gone_from_sqlites_files(transactional_db):
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL's autovacuum sees to its own")
    database = connection.settings_dict["NAME"]

    def on_disk():
        return any(b"Quillon" in Path(f"{database}{suffix}").read_bytes() for suffix in ("", "-wal"))

    source = Source("", upload=store_upload(ContentFile(b"Quillon," * 5000)))
    assert on_disk()
    discard_upload(source)
    assert not on_disk()
