"""A request waits only so long for the database. A job or a command waits for as long as it takes."""

import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path

import pytest
from django.core.files.base import ContentFile
from django.db import OperationalError, connection
from django.db.backends.postgresql.base import DatabaseWrapper as DjangosOwnBackend
from django.test import Client

from elefrac_admin.db.bulk import insert_rows
from elefrac_admin.db.locks import read_snapshot, write_lock
from elefrac_admin.db.waiting import waiting_at_most
from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.tasks import sweep
from elefrac_admin.models import UploadPiece
from elefrac_admin.tablefile.source import Source
from elefrac_admin.tablefile.uploads import discard_upload, store_upload
from ratings.ledger.generations import ratings_lock
from ratings.models import Player
from tests.support.busy_database import Relay, held_elsewhere
from tests.support.history import import_players

ASH = {"players": [{"player_id": "ash"}]}
on_postgresql = pytest.mark.skipif(connection.vendor != "postgresql", reason="SQLite has no server")
on_sqlite = pytest.mark.skipif(connection.vendor != "sqlite", reason="is about SQLite's own locking")


@pytest.fixture(autouse=True)
def short_waits(transactional_db, settings):
    settings.REQUEST_WAIT_SECONDS = 0.1


def query(sql):
    with connection.cursor() as cursor:
        cursor.execute(sql)


def test_a_call_that_cannot_write_is_told_when_to_come_back(server):
    with held_elsewhere(ratings_lock):
        answer = server.post("players", ASH)
    assert (answer.status_code, answer["Retry-After"]) == (503, "5")
    assert "Send the same request again" in answer.json()["detail"]
    assert server.call("players", ASH)["created"] == 1


def test_staff_get_a_page_and_can_still_read(admin):
    admin.raise_request_exception = False
    with held_elsewhere(lambda: write_lock("jobs")):
        answer = admin.post("/jobs/new/recalculate/")
        assert admin.get("/jobs/").status_code == Client().get("/healthz").status_code == 200
    assert (answer.status_code, answer["Retry-After"]) == (503, "5")
    assert "reload this page to send the same again" in answer.content.decode()
    assert not Job.objects.exists()


@on_sqlite
def test_a_faulty_query_is_not_passed_off_as_a_busy_database(staff, monkeypatch):
    monkeypatch.setattr("elefrac_admin.web.lists.ListPage.content", lambda page: query("SELECT nothing_here"))
    staff.raise_request_exception = False
    assert staff.get("/players/").status_code == 500


@pytest.mark.parametrize("in_bulk", [False, True])
def test_other_work_outwaits_a_request_on_the_same_connection(server, in_bulk):
    def work():
        try:
            assert server.post("players", ASH).status_code == 503
            if in_bulk:
                rows = ((name, name, "", "") for name in "ab")
                insert_rows(Player, ("external_id", "name", "discord_id", "tier"), rows)
            else:
                import_players("player_id\na\nb\n")
        finally:
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        with held_elsewhere(ratings_lock):
            working = pool.submit(work)
            time.sleep(0.7)
        working.result()
    assert sorted(Player.objects.values_list("external_id", flat=True)) == ["a", "b"]


@on_sqlite
def test_emptying_the_log_lets_writers_by_and_a_sweep_finishes_it():
    @contextmanager
    def reading():
        with read_snapshot():
            UploadPiece.objects.count()
            yield

    def discard():
        discard_upload(source)
        connection.close()

    log = Path(f"{connection.settings_dict['NAME']}-wal")
    source = Source("", upload=store_upload(ContentFile(b"Quillon," * 5000)))
    with ThreadPoolExecutor(1) as pool, held_elsewhere(reading):
        discarding = pool.submit(discard)
        for number in range(3):
            time.sleep(0.1)
            with waiting_at_most(1):
                Player.objects.create(external_id=str(number))
        discarding.result(5)
    assert b"Quillon" in log.read_bytes()
    sweep()
    assert b"Quillon" not in log.read_bytes()


@pytest.fixture
def relay(monkeypatch):
    with Relay(connection.settings_dict["HOST"], connection.settings_dict["PORT"]) as relay:
        connection.close()
        with monkeypatch.context() as patch:
            patch.setitem(connection.settings_dict, "HOST", "127.0.0.1")
            patch.setitem(connection.settings_dict, "PORT", relay.port)
            connection.ensure_connection()
            yield relay
        connection.close()


@on_postgresql
def test_a_server_that_goes_silent_gives_503_until_it_is_back(server, relay):
    relay.is_silent = True
    answer = server.post("players", ASH)
    assert (answer.status_code, answer["Retry-After"]) == (503, "5")
    relay.is_silent = False
    connection.close()  # Django does this after a request, but not for its test client
    assert server.call("players", ASH)["created"] == 1


@on_postgresql
def test_a_slow_query_is_waited_for_and_a_lost_connection_is_not(relay):
    with waiting_at_most(0.1):
        query("SELECT pg_sleep(0.4)")
        relay.lose_open_connections()
        with pytest.raises(OperationalError, match="gone silent"):
            query("SELECT 1")
        connection.close()
        query("SELECT 1")


@on_postgresql
def test_no_option_ends_the_wait_of_djangos_own_backend_for_a_silent_server(relay):
    """This is why the site has a backend of its own. If it fails, that backend can go."""
    impatient = {"keepalives_idle": 1, "keepalives_interval": 1, "keepalives_count": 1, "connect_timeout": 2}
    impatient |= {"tcp_user_timeout": 100, "options": "-c statement_timeout=1000"}
    plain = DjangosOwnBackend(connection.settings_dict | {"OPTIONS": impatient}, "plain")
    cursor = plain.cursor()
    relay.is_silent = True
    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(cursor.execute, "SELECT 1")
        _, still_waiting = wait([asking], timeout=3)
        relay.close()
    plain.close()
    assert still_waiting
