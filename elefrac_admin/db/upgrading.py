"""An upgrade is one transaction, so a kill or a failure leaves the database as the old version had it."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.state import ProjectState

# Each is a table's name and a column's.
Columns = set[tuple[str, str]]


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """By itself, Django commits a migration that makes an index, and only then records it."""
    # SQLite rebuilds tables with its key checks off, and cannot turn them off inside a transaction.
    with connection.constraint_checks_disabled(), transaction.atomic():
        yield


def settle_deferred_checks() -> None:
    """Call it between migrations. PostgreSQL alters no table whose new rows are still to be checked."""
    if connection.vendor == "postgresql":
        connection.check_constraints()


def record_unrecorded_migrations() -> list[str]:
    """Mends a site on which version 0.2.0 or earlier was killed between a migration and its record.

    Such a migration ran whole, so the columns that it adds or drops give it away. Returns those found.
    """
    executor = MigrationExecutor(connection)
    graph, applied = executor.loader.graph, executor.loader.applied_migrations
    next_steps = [
        migration
        for key, migration in graph.nodes.items()
        if key not in applied and all(parent.key in applied for parent in graph.node_map[key].parents)
    ]
    if not next_steps or not executor.recorder.has_table():
        return []
    state = executor.loader.project_state(list(applied))
    before, stored, found = _columns_of(state), _stored_columns(), []
    for migration in next_steps:
        after = _columns_of(migration.mutate_state(state))
        added, dropped = after - before, before - after
        if (added or dropped) and added <= stored and not dropped & stored:
            executor.recorder.record_applied(migration.app_label, migration.name)
            found.append(str(migration))
    return found


def _columns_of(state: ProjectState) -> Columns:
    models = state.apps.get_models(include_auto_created=True)
    return {
        (model._meta.db_table, str(field.column)) for model in models for field in model._meta.local_fields
    }


def _stored_columns() -> Columns:
    with connection.cursor() as cursor:
        return {
            (table, column.name)
            for table in connection.introspection.table_names(cursor)
            for column in connection.introspection.get_table_description(cursor, table)
        }
