"""A database that keeps its users waiting: for a lock, or for any answer at all."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from threading import Event, Thread

from django.db import connection


@contextmanager
def held_elsewhere(holding):
    """Another connection stays inside `holding()` until the block ends."""
    entered, done = Event(), Event()

    def hold():
        try:
            with holding():
                entered.set()
                done.wait()
        finally:
            entered.set()
            connection.close()

    with ThreadPoolExecutor(1) as pool:
        holder = pool.submit(hold)
        entered.wait()
        try:
            yield
        finally:
            done.set()
        holder.result()


class Relay(ExitStack):
    """Stands before the tests' PostgreSQL, and can swallow what is sent while keeping connections open."""

    def __init__(self, host, port):
        super().__init__()
        self._server, self._cut_off, self._clients, self.is_silent = (
            (host, int(port or 5432)),
            set(),
            [],
            False,
        )
        self._listener = self._owned(socket.create_server(("127.0.0.1", 0)))
        self.port = self._listener.getsockname()[1]
        Thread(target=self._accept, daemon=True).start()

    def lose_open_connections(self):
        self._cut_off.update(self._clients)

    def _owned(self, end):
        self.enter_context(end)
        self.callback(_shut, end)
        return end

    def _accept(self):
        with suppress(OSError):
            while True:
                client = self._owned(self._listener.accept()[0])
                server = self._owned(socket.create_connection(self._server))
                self._clients.append(client)
                for ends in ((client, server), (server, client)):
                    Thread(target=self._pass_on, args=ends, daemon=True).start()

    def _pass_on(self, source, target):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                if not (self.is_silent or source in self._cut_off):
                    target.sendall(data)
        _shut(target)


def _shut(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
