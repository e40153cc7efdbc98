"""Copies every stored row between the site's database and a SQLite file."""

from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import ip_address
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.apps import apps
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import GenericIPAddressField, Model
from more_itertools import chunked

from elefrac_admin.db.bulk import insert_rows
from elefrac_admin.db.schema import is_from_newer_version
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.models import Heartbeat
from elefrac_admin.jobs.reporting import Progress
from elefrac_admin.models import SentForm, SigningKey, UploadPiece

ROWS_PER_COPY, UPLOAD_PIECES_PER_COPY = 10_000, 8
# Logins are not kept, so that a backup cannot be used to take one over.
LEFT_OUT = {"sessions"}
# These belong to the running processes, so a backup lacks them and a restore leaves them be.
UNTOUCHED = {model._meta.label for model in (Heartbeat, SentForm, SigningKey)}

# Each is an app's label and a migration's name.
Migrations = tuple[tuple[str, str], ...]


@contextmanager
def connected_to(path: Path) -> Iterator[DatabaseWrapper]:
    """For a scratch file, which need not survive a crash."""
    options = {"init_command": "PRAGMA journal_mode=MEMORY; PRAGMA synchronous=OFF"}
    described = {
        DEFAULT_DB_ALIAS: {"ENGINE": "django.db.backends.sqlite3", "NAME": str(path), "OPTIONS": options}
    }
    alias = f"backup-{uuid4()}"
    connections[alias] = file = DatabaseWrapper(
        connections.configure_settings(described)[DEFAULT_DB_ALIAS], alias
    )
    try:
        yield file
    finally:
        file.close()
        del connections[alias]


@contextmanager
def sqlite_file(path: Path, as_of: Migrations = ()) -> Iterator[DatabaseWrapper]:
    """Connects to a scratch file, which has the present schema, or that `as_of` some migrations."""
    with connected_to(path) as file:
        executor = MigrationExecutor(file)
        if is_from_newer_version(executor):
            raise Refusal("This backup is from a newer version. Upgrade first, then restore it.")
        if executor.loader.applied_migrations:
            executor.migrate(executor.loader.graph.leaf_nodes())
        else:
            _create_tables(file, executor, as_of)
        yield file


def _create_tables(file: DatabaseWrapper, executor: MigrationExecutor, as_of: Migrations) -> None:
    """Builds the tables straight from the models, because going through the migrations takes seconds."""
    with file.schema_editor() as editor:
        for model in _registry(as_of).get_models():
            if model._meta.managed and not model._meta.proxy:
                editor.create_model(model)
    for app, name in as_of or executor.loader.disk_migrations:
        executor.recorder.record_applied(app, name)


def copy_rows(source: Any, target: Any, progress: Progress, as_of: Migrations = ()) -> int:
    """The target's tables must be empty, and in a transaction: keys are checked only at its end."""
    copied = 0
    for model in _all_models(as_of):
        if model._meta.app_label not in LEFT_OUT:
            names = [field.name for field in model._meta.fields]
            rows = model._base_manager.using(source.alias).order_by().values_list(*names)
            size = UPLOAD_PIECES_PER_COPY if model._meta.label == UploadPiece._meta.label else ROWS_PER_COPY
            for batch in chunked(rows.iterator(size), size):
                insert_rows(model, names, _for_target(model, batch, target), into=target)
                copied += len(batch)
                progress("Copying rows", copied)
    return copied


def lock_all_tables() -> None:
    """Until the transaction ends, other writers wait, and readers see the rows as they were."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(f"LOCK TABLE {', '.join(_all_tables())} IN EXCLUSIVE MODE")


def replace_all_rows(source: Any, progress: Progress) -> int:
    with connection.cursor() as cursor:
        for table in _all_tables():
            cursor.execute(f"DELETE FROM {table}")
        copied = copy_rows(source, connection, progress)
        for statement in connection.ops.sequence_reset_sql(no_style(), _all_models()):
            cursor.execute(statement)
    return copied


def _for_target(model: type[Model], rows: list[Any], target: Any) -> list[Any]:
    """Django reads an IP address as text, which PostgreSQL's binary COPY does not take."""
    addresses = [isinstance(field, GenericIPAddressField) for field in model._meta.fields]
    if target.vendor != "postgresql" or not any(addresses):
        return rows
    return [
        [
            ip_address(value) if value and address else value
            for value, address in zip(row, addresses, strict=True)
        ]
        for row in rows
    ]


def _registry(as_of: Migrations) -> Any:
    return MigrationLoader(None).project_state(list(as_of)).apps if as_of else apps


def _all_models(as_of: Migrations = ()) -> list[type[Model]]:
    models = _registry(as_of).get_models(include_auto_created=True)
    return [model for model in models if model._meta.label not in UNTOUCHED]


def _all_tables() -> list[str]:
    return [connection.ops.quote_name(model._meta.db_table) for model in _all_models()]
