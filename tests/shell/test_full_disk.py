import resource
from contextlib import contextmanager

import pytest
from django.db import connection
from django.test import Client

from elefrac_admin.db import disk


def health():
    answer = Client().get("/healthz")
    return answer.status_code, answer.content


def test_the_site_is_unwell_while_no_file_can_grow(db):
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, usual[1]))
    try:
        while_full = health()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert (while_full, health()) == ((503, b"disk full"), (200, b"ok"))


@contextmanager
def full_database():
    if connection.vendor == "sqlite":
        fill, free = "PRAGMA max_page_count = 1", "PRAGMA max_page_count = 1000000000"
    else:
        free = "DROP FUNCTION refuse CASCADE"
        fill = """
            CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
            CREATE TRIGGER refuse BEFORE INSERT ON ratings_player EXECUTE FUNCTION refuse()
        """
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("VACUUM")  # or earlier tests' free pages would make room
        cursor.execute(fill)
        try:
            yield
        finally:
            cursor.execute(free)


@pytest.mark.parametrize(("remembered", "expected"), [(60, (503, b"disk full")), (0, (200, b"ok"))])
def test_a_write_that_found_no_room_counts_for_a_while(
    transactional_db, server, monkeypatch, remembered, expected
):
    monkeypatch.setattr(disk, "_full_until", 0)
    monkeypatch.setattr(disk, "REMEMBERED_SECONDS", remembered)
    with full_database():
        answer = server.post("players", {"players": [{"player_id": f"{n:0200}"} for n in range(100)]})
    assert (answer.status_code, health()) == (503, expected)
