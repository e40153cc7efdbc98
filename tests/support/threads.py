from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from django.db import connection


def together(*calls):
    """Runs the calls at the same instant, each on its own database connection."""
    start = Barrier(len(calls))

    def run(call):
        start.wait()
        try:
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))
