"""The worker and schedule for a site with no broker.

They run in a child process, so that a job never slows a page. The site only inserts job rows;
the child finds them and hands them to Celery over its in-memory transport.
"""

import logging
import os
import subprocess
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event, Thread

from celery.beat import Service
from celery.exceptions import SecurityWarning
from django.conf import settings
from django.db import Error, connection

from elefrac_admin.celery import app
from elefrac_admin.db.waiting import waiting_at_most
from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.queue import send_to_worker
from elefrac_admin.jobs.vitals import beat

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.25
RESTART_SECONDS = 2


@contextmanager
def worker_process() -> Iterator[None]:
    """Keeps a worker running, and starts another if it dies."""
    with suppress(Error), waiting_at_most(settings.REQUEST_WAIT_SECONDS):
        beat()  # so that pages raise no alarm in the seconds that it takes to start
    connection.close()
    stop = Event()
    supervisor = Thread(target=_supervise, args=[stop], daemon=True)
    supervisor.start()
    try:
        yield
    finally:
        stop.set()
        supervisor.join()


def _supervise(stop: Event) -> None:
    # It imports from where the site does, and so not from whatever folder the site was started in.
    command = [sys.executable, "-P", "-m", "elefrac_admin", "embedded_worker"]
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    while not stop.is_set():
        # In a session of its own, so that Ctrl-C reaches the site alone. Leaving the block closes its input.
        with subprocess.Popen(command, env=env, stdin=subprocess.PIPE, start_new_session=True) as worker:
            while worker.poll() is None and not stop.wait(POLL_SECONDS):
                pass
        if not stop.wait(RESTART_SECONDS):
            logger.warning("The worker stopped with status %s. Starting another.", worker.returncode)


def run_worker() -> None:
    # As root, Celery advises an option that this worker lacks. No other process can send it a message.
    warnings.simplefilter("ignore", SecurityWarning)
    Thread(target=_exit_with_parent, daemon=True).start()
    Thread(target=_forward_queued_jobs, daemon=True).start()
    Thread(target=Service(app, scheduler_cls=app.conf.beat_scheduler).start, daemon=True).start()
    app.Worker(
        pool="solo", concurrency=1, quiet=True, loglevel="WARNING", without_mingle=True, without_gossip=True
    ).start()


def _exit_with_parent() -> None:
    """Standard input closes however the parent ends. A job cut short here is run again at the next start."""
    sys.stdin.read()
    os._exit(0)


def _forward_queued_jobs() -> None:
    sent: set[Job] = set()
    while True:
        try:
            queued = list(Job.objects.filter(status=Job.Status.QUEUED).order_by("pk"))
        except Error as error:
            logger.warning("Cannot read the job queue: %s", error)
            connection.close()
            time.sleep(RESTART_SECONDS)
            continue
        for job in queued:
            if job not in sent:
                send_to_worker(job)
        sent = set(queued)
        time.sleep(POLL_SECONDS)
