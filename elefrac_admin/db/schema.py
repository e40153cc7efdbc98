from pathlib import Path

from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder

from elefrac_admin import VERSION
from elefrac_admin.db.locks import process_lock
from elefrac_admin.errors import Refusal


def migrate() -> None:
    if is_behind(_once_nobody_migrates()):
        call_command("migrate", interactive=False, verbosity=0)


def require_current_schema() -> None:
    """Sets up an empty database. One that holds data is only ever upgraded on request."""
    executor = _once_nobody_migrates()
    if not executor.loader.applied_migrations:
        call_command("migrate", interactive=False, verbosity=0)
    elif is_behind(executor):
        raise Refusal("The database is from an older version. Run `elefrac-admin migrate` first.")


def _once_nobody_migrates() -> MigrationExecutor:
    with process_lock("migrate"):
        return MigrationExecutor(connection)


def require_existing_database() -> None:
    # Merely connecting would create SQLite's file.
    is_missing = connection.vendor == "sqlite" and not Path(connection.settings_dict["NAME"]).exists()
    if is_missing or not MigrationRecorder(connection).applied_migrations():
        raise Refusal(
            f"There is no site in {database_name()}. "
            "Check that DATABASE_URL and ELEFRAC_DATA_DIR reach this command as they reach the site."
        )


def database_name() -> str:
    name = connection.settings_dict["NAME"]
    return str(name) if connection.vendor == "sqlite" else f"the PostgreSQL database {name}"


def is_from_newer_version(executor: MigrationExecutor) -> bool:
    return bool(executor.loader.applied_migrations.keys() - executor.loader.disk_migrations.keys())


def is_behind(executor: MigrationExecutor) -> bool:
    if is_from_newer_version(executor):
        raise Refusal(
            f"The database is from a newer version than this one, {VERSION}, and was left alone. Install "
            "the newer version again. To stay on this one, restore the before-upgrade backup into an empty "
            "database."
        )
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))
