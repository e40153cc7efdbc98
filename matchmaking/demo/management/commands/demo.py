from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from elefrac_admin.db.schema import migrate
from elefrac_admin.errors import Refusal
from elefrac_admin.management.base import ProductCommand, add_port_argument
from elefrac_admin.web.server import run_site
from matchmaking.demo.community import ensure_community, reset_accounts


class Command(ProductCommand):
    help = "Runs the site on a simulated community, kept apart from real data."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_port_argument(parser)

    def run(self, **options: Any) -> None:
        if not settings.DEMO:
            raise Refusal("Start the demo with `elefrac-admin demo`, which keeps it away from real data.")
        self.say(f"Preparing a simulated community in {settings.DATA_DIR} ...")
        migrate()
        ensure_community()
        run_site("127.0.0.1", options["port"], self._welcome)

    def _welcome(self, url: str) -> None:
        self.stdout.write(
            f"The demo is at {url} (Ctrl-C stops it). Its players and matches are simulated.\n\n"
        )
        for name, password in reset_accounts().items():
            self.stdout.write(f"  username: {name:<10} password: {password}")
        self.stdout.flush()
