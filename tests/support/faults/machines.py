"""A machine is a data folder of its own, and the processes that use it."""

import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

from tests.support.sites import direct, free_port, wait_for
from tests.support.text import Text

PROJECT = Path(__file__).parents[3]


class Machine(ExitStack):
    def __init__(self, folder, env):
        super().__init__()
        self.folder, self.processes, self._numbers = folder, [], count()
        folder.mkdir()
        own = {
            "ELEFRAC_DATA_DIR": str(folder / "data"),
            "DJANGO_SETTINGS_MODULE": "tests.support.faults.settings",
            "CELERY_SKIP_CHECKS": "true",
            "PYTHONPATH": str(PROJECT),
        }
        self._launcher = self.enter_context(
            subprocess.Popen(
                [sys.executable, "-m", "tests.support.faults.launcher"],
                env=os.environ | env | own,
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                text=True,
            )
        )

    def start(self, *arguments, module="elefrac_admin"):
        process = Process(self, module, list(map(str, arguments)), self.folder / str(next(self._numbers)))
        self.processes.append(process)
        return process

    def run(self, *arguments):
        process = self.start(*arguments)
        assert process.wait() == 0, process.log
        return process

    def evaluate(self, code):
        return self.run("shell", "-v", "0", "-c", code).output.strip()

    def start_web(self):
        """Returns its address."""
        port = free_port()
        web, url = self.start("serve", "--port", port), f"http://127.0.0.1:{port}"

        def answers():
            assert not web.has_ended(), web.log
            with suppress(OSError), direct.open(f"{url}/healthz", timeout=30):
                return True

        wait_for(answers)
        return url

    def start_worker(self):
        return self._start_celery("worker", "--concurrency", 1, "--without-mingle", "-n", self.folder.name)

    def start_scheduler(self):
        return self._start_celery("beat")

    def kill_all(self):
        while self.processes:
            self.processes.pop().kill()

    def ask(self, **request):
        print(json.dumps(request), file=self._launcher.stdin, flush=True)
        return json.loads(self._launcher.stdout.readline())

    def _start_celery(self, *arguments):
        return self.start("-A", "elefrac_admin", *arguments, "--loglevel", "INFO", module="celery")


class Process:
    def __init__(self, machine, module, arguments, files):
        self._machine, self.arguments, self.status = machine, arguments, None
        self._stdout, self._stderr = files.with_suffix(".out"), files.with_suffix(".log")
        self._stdout.touch()
        self._stderr.touch()
        self.pid = machine.ask(
            module=module, arguments=arguments, stdout=str(self._stdout), stderr=str(self._stderr)
        )

    @property
    def output(self):
        return Text(self._stdout.read_text())

    @property
    def log(self):
        return Text(self._stderr.read_text())

    def has_ended(self):
        if self.status is None:
            self.status = self._machine.ask(poll=self.pid)
        return self.status is not None

    def wait(self):
        wait_for(self.has_ended, 120)
        return self.status

    def kill(self):
        """`kill -9`, for it and its pool."""
        if not self.has_ended():
            os.kill(self.pid, signal.SIGKILL)
            with suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
            self.wait()
