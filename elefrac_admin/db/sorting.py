"""Names in the order of a dictionary. A database would put every capital before every small letter."""

from typing import Any

from django.db.models.functions import Lower

from elefrac_admin.names import folded_name

# Lists sort a field of one of these names with `Caseless`.
NAME_FIELDS = {"name", "username"}


class Caseless(Lower):
    """For `order_by`."""

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        """Its `LOWER` knows only ASCII. Python knows the rest, but is slower, so it gets only those names."""
        is_ascii = "LENGTH(%(expressions)s) = LENGTH(CAST(%(expressions)s AS BLOB))"
        template = f"CASE WHEN {is_ascii} THEN LOWER(%(expressions)s) ELSE FOLDED(%(expressions)s) END"
        return self.as_sql(compiler, connection, template=template, **extra)


def teach_sqlite_to_fold(sqlite: Any) -> None:
    sqlite.connection.create_function(
        "FOLDED", 1, lambda name: name and folded_name(name), deterministic=True
    )
