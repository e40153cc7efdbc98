"""Holds a command, a task or a request before each of its database steps, however fast it is."""

import os
import signal
import socket
from contextlib import ExitStack

PATIENCE = 60


class Gate(ExitStack):
    """Stops the command or kind of job of its name, or a request with that name in `X-Gate`."""

    def __init__(self, path):
        super().__init__()
        self._listener = self.enter_context(socket.create_server(str(path), family=socket.AF_UNIX))
        self._listener.settimeout(PATIENCE)
        self.callback(path.unlink)

    def arrival(self):
        line = self.enter_context(self._listener.accept()[0])
        line.settimeout(PATIENCE)
        return Run(line)

    def next_run(self):
        """Held before its first step. One that ends without any, such as a second delivery, is skipped."""
        while not (run := self.arrival()).advance():
            pass
        return run


class Run:
    def __init__(self, line):
        self._line, self.step, self.pid = line, 0, None

    def advance(self):
        """Lets it take the step at which it is held. False if it then ends without another."""
        if self.step:
            self._line.sendall(b".")
        if not (said := self._line.recv(32)):
            return False
        self.step, self.pid = self.step + 1, int(said)
        return True

    def advance_to(self, step):
        while self.step < step:
            assert self.advance(), f"it ended after {self.step} steps, before step {step}"
        return self

    def release(self):
        self._line.close()

    def kill(self):
        os.kill(self.pid, signal.SIGKILL)
        assert self._line.recv(1) == b""
