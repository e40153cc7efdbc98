from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management import CommandError
from django.core.management.commands import migrate
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from elefrac_admin.backups.services import back_up_before_upgrade
from elefrac_admin.db.locks import process_lock
from elefrac_admin.db.schema import is_behind
from elefrac_admin.db.upgrading import all_or_nothing, record_unrecorded_migrations, settle_deferred_checks
from elefrac_admin.errors import Refusal


class Command(migrate.Command):
    help = "Upgrades the database to this version, after backing it up."

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            with process_lock("migrate"):
                needs_upgrade = is_behind(MigrationExecutor(connection))
                if options["plan"] or options["check_unapplied"]:
                    super().handle(*args, **options)
                    return
                with _advice_on_failure():
                    if needs_upgrade:
                        self._prepare()
                    with all_or_nothing():
                        super().handle(*args, **options)
        except Refusal as refusal:
            raise CommandError(refusal) from refusal

    def migration_progress_callback(self, action: str, migration: Any = None, fake: bool = False) -> None:
        if action in ("apply_success", "unapply_success"):
            settle_deferred_checks()
        super().migration_progress_callback(action, migration, fake)

    def _prepare(self) -> None:
        for name in record_unrecorded_migrations():
            self.stderr.write(f"An earlier upgrade stopped just after {name}. Carrying on.", style_func=str)
        applied = tuple(MigrationExecutor(connection).loader.applied_migrations)
        # A first set-up that was cut short has nothing to lose, and lacks tables that a backup needs.
        if {app for app, _ in applied} >= {"jobs", "ratings", "matchmaking"}:
            backup = back_up_before_upgrade(applied)
            self.stderr.write(f"Saved the site as it was to {backup}.", style_func=str)


@contextmanager
def _advice_on_failure() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        raise Refusal(
            f"The upgrade failed, and was undone: {error}\nIf an earlier upgrade was cut short, restore "
            "the first before-upgrade backup that it made into an empty database."
        ) from error
