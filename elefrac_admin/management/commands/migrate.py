from typing import Any

from django.core.management import CommandError
from django.core.management.commands import migrate
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from elefrac_admin.backups.services import back_up_before_upgrade
from elefrac_admin.db.schema import is_behind
from elefrac_admin.errors import Refusal


class Command(migrate.Command):
    help = "Upgrades the database to this version, after backing it up."

    def handle(self, *args: Any, **options: Any) -> None:
        executor = MigrationExecutor(connection)
        applied = tuple(executor.loader.applied_migrations)
        only_looks = options["plan"] or options["check_unapplied"]
        # A first set-up that was cut short has nothing to lose, and lacks tables that a backup needs.
        was_set_up = {app for app, _ in applied} >= {"jobs", "ratings", "matchmaking"}
        try:
            if is_behind(executor) and was_set_up and not only_looks:
                backup = back_up_before_upgrade(applied)
                self.stderr.write(f"Saved the site as it was to {backup}.", style_func=str)
        except Refusal as refusal:
            raise CommandError(refusal) from refusal
        super().handle(*args, **options)
