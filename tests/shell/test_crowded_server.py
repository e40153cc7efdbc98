"""The real server, in a thread, with more clients than it has threads or connections."""

import json
import select
import socket
import time
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from threading import Thread

import pytest
from django.core.wsgi import get_wsgi_application
from django.http import StreamingHttpResponse
from waitress import wasyncore

from elefrac_admin.web import connections, lanes
from elefrac_admin.web.server import _listen
from ratings.ledger.generations import ratings_lock
from ratings.models import Player
from tests.support.busy_database import held_elsewhere
from tests.support.sites import wait_for

CONNECTIONS = 40


class RunningServer(ExitStack):
    def __init__(self, key, browser):
        super().__init__()
        self.key, self.cookie = key, f"sessionid={browser.cookies['sessionid'].value}"
        self.lanes = lanes.Lanes(get_wsgi_application())
        self.server = _listen(self.lanes, "127.0.0.1", 0)
        self.address = ("127.0.0.1", int(self.server.effective_port))
        loop = Thread(target=self.server.run)
        loop.start()
        self.callback(loop.join)
        self.callback(self.server.trigger.pull_trigger, lambda: wasyncore.close_all(self.server._map))
        self.callback(self.server.task_dispatcher.shutdown)

    def send(self, method, path, body=None, **headers):
        client = self.enter_context(closing(HTTPConnection(*self.address, timeout=20)))
        client.request(method, path, body, headers)
        return client

    def get(self, path):
        return self.send("GET", path, Cookie=self.cookie)

    def write(self, number):
        body = json.dumps({"players": [{"player_id": f"p{number}"}]})
        return self.send("POST", "/api/v1/players", body, Authorization=f"Bearer {self.key}")

    def reads(self):
        return [self.get(path).getresponse().status for path in ("/healthz", "/players/")]


@pytest.fixture
def site(transactional_db, server, staff, monkeypatch):
    monkeypatch.setattr(connections, "MOST_CONNECTIONS", CONNECTIONS)
    monkeypatch.setitem(lanes.THREADS, "writes", 2)
    with RunningServer(server.key, staff) as running:
        yield running


def unanswered(clients):
    answered, _, _ = select.select([client.sock for client in clients], [], [], 0)
    return len(clients) - len(answered)


def test_reads_answer_while_more_writes_wait_than_there_are_threads(site, settings):
    settings.REQUEST_WAIT_SECONDS = 20
    with held_elsewhere(ratings_lock):
        writes = [site.write(number) for number in range(12)]
        downloads = [site.get("/players/?export=csv") for _ in range(lanes.THREADS["pages"])]
        assert site.reads() == [200, 200]
        assert unanswered(writes) == 12
    assert {client.getresponse().status for client in writes + downloads} == {200}
    assert Player.objects.count() == 12


def test_the_time_in_the_queue_counts_as_waiting(site, settings):
    settings.REQUEST_WAIT_SECONDS = 0.5
    with held_elsewhere(ratings_lock):
        writes = [site.write(number) for number in range(20)]
        # Two at a time, with a full wait for each, would take 5 s.
        wait_for(lambda: not unanswered(writes), seconds=4)
    answers = [client.getresponse() for client in writes]
    assert {(answer.status, answer.getheader("Retry-After")) for answer in answers} == {(503, "5")}


def test_waiting_writes_never_take_up_every_connection(site, settings):
    settings.REQUEST_WAIT_SECONDS = 20
    with held_elsewhere(ratings_lock):
        queue = site.lanes.by_kind["writes"].queue
        waiting = []
        for number in range(2 + CONNECTIONS // 2):
            waiting.append(site.write(number))
            wait_for(lambda: queue.qsize() == max(0, len(waiting) - 2))
        assert {site.write("more").getresponse().status for _ in range(CONNECTIONS)} == {503}
        assert site.reads() == [200, 200]
        wait_for(lambda: unanswered(waiting))


@pytest.mark.parametrize("sent", [b"", b"POST /api/v1/results HTTP/1.1\r\nContent-Length: 9\r\n\r\n{"])
def test_idle_connections_make_way_and_one_that_is_being_served_stays(site, settings, sent):
    settings.REQUEST_WAIT_SECONDS = 20
    with held_elsewhere(ratings_lock):
        write = site.write(1)
        for _ in range(3 * CONNECTIONS):
            site.enter_context(socket.create_connection(site.address)).sendall(sent)
        assert site.reads() == [200, 200]
    assert write.getresponse().status == 200


def test_idle_connections_still_make_way_after_the_clock_is_set_back(site, clock):
    for _ in range(CONNECTIONS):
        site.enter_context(socket.create_connection(site.address))
    assert site.reads() == [200, 200]
    time.sleep(0.2)  # The server comes to rest, so a new connection is the first thing that it sees.
    clock.move(hours=-1)
    assert site.get("/healthz").getresponse().status == 200
    clients = [site.enter_context(socket.create_connection(site.address)) for _ in range(5)]
    assert site.reads() == [200, 200]
    closed, _, _ = select.select(clients, [], [], 0)
    assert closed == []


def test_a_client_that_stops_reading_a_download_gives_up_its_thread(site, monkeypatch):
    endless = iter(lambda: bytes(1 << 20), None)
    monkeypatch.setattr("elefrac_admin.web.lists.csv_download", lambda *_: StreamingHttpResponse(endless))
    site.server.adj.channel_timeout, site.server.adj.outbuf_high_watermark = 0.2, 1
    downloads = [site.get("/players/?export=csv") for _ in range(lanes.THREADS["downloads"] + 1)]
    wait_for(lambda: not unanswered(downloads), seconds=20)
