from argparse import ArgumentParser
from typing import Any

from elefrac_admin.db.schema import migrate
from elefrac_admin.management.base import ProductCommand, add_port_argument
from elefrac_admin.scratch import remove_abandoned_scratch
from elefrac_admin.shared_key import adopt_shared_key
from elefrac_admin.staff.services import admins
from elefrac_admin.web.server import run_site


class Command(ProductCommand):
    help = "Migrates, then runs the site, with the worker and schedule unless a broker is set."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--host", default="127.0.0.1", help="the address to listen on (default: loopback)"
        )
        add_port_argument(parser)

    def run(self, **options: Any) -> None:
        migrate()
        remove_abandoned_scratch()
        adopt_shared_key()
        if not admins().exists():
            self.say("There is no admin yet. Create one with: elefrac-admin createsuperuser")
        run_site(
            options["host"], options["port"], lambda url: self.say(f"Serving at {url} (Ctrl-C stops it)")
        )
