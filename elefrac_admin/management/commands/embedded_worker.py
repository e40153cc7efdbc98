from typing import Any

from elefrac_admin.jobs.embedded import run_worker
from elefrac_admin.management.base import ProductCommand


class Command(ProductCommand):
    help = "Internal: the worker that `serve` starts. It stops when its standard input closes."
    needs_database = False

    def run(self, **options: Any) -> None:
        run_worker()
