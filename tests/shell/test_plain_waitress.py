"""What waitress cannot do with its public settings alone, and `body_limits` and `connections` therefore add.

If one of these fails with a later waitress, the code that it names can go.
"""

import select
import socket
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from threading import Event, Thread

import pytest
from waitress import create_server, wasyncore

MB = 2**20


class PlainServer(ExitStack):
    def __init__(self, **public_settings):
        super().__init__()
        self.was_asked, self.download_ended, sockets = Event(), Event(), {}
        server = create_server(self._site, sockets, host="127.0.0.1", port=0, **public_settings)
        self.address = ("127.0.0.1", int(server.effective_port))
        loop = Thread(target=server.run)
        loop.start()
        self.callback(server.task_dispatcher.shutdown)
        self.callback(loop.join)
        self.callback(server.trigger.pull_trigger, lambda: wasyncore.close_all(sockets))

    def _site(self, environ, start_response):
        self.was_asked.set()
        start_response("200 OK", [])
        try:
            while environ["PATH_INFO"] == "/endless":
                yield bytes(MB)
        finally:
            self.download_ended.set()

    def connect(self, sent=b""):
        client = self.enter_context(socket.create_connection(self.address))
        client.sendall(sent)
        return client


def is_answered(client):
    return bool(select.select([client], [], [], 0.5)[0])


def test_body_limits_a_limit_that_lets_uploads_in_keeps_the_site_from_seeing_a_calls_length():
    with PlainServer(max_request_body_size=101 * MB) as server:
        call = server.connect(b"POST /api/v1/results HTTP/1.1\r\nContent-Length: 2000000\r\n\r\n")
        assert not is_answered(call)
        assert not server.was_asked.is_set()


def test_body_limits_a_client_that_sends_it_all_first_gets_a_network_error_for_a_refusal():
    with (
        PlainServer(max_request_body_size=MB) as server,
        closing(HTTPConnection(*server.address, timeout=20)) as client,
        pytest.raises(ConnectionError),
    ):
        client.request("POST", "/api/v1/results", bytes(30 * MB))


def test_connections_idle_ones_keep_a_new_one_out_until_they_time_out():
    with PlainServer(connection_limit=10) as server:
        for _ in range(10):
            server.connect()
        assert not is_answered(server.connect(b"GET /healthz HTTP/1.1\r\n\r\n"))


def test_connections_no_timeout_frees_the_thread_of_a_download_that_is_not_read():
    with PlainServer(channel_timeout=1, cleanup_interval=1, outbuf_high_watermark=1) as server:
        server.connect(b"GET /endless HTTP/1.1\r\n\r\n")
        assert server.was_asked.wait(20)
        assert not server.download_ended.wait(3)
