from typing import Any

from django.db import models

MAX_TEXT_LENGTH = 200


class ExternalIdField(models.CharField):
    """An id chosen by the game. It sorts by code point on every database, as SQLite does by default."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **{"max_length": MAX_TEXT_LENGTH, **kwargs})

    def db_parameters(self, connection: Any) -> Any:
        collation = "C" if connection.vendor == "postgresql" else None
        return {**super().db_parameters(connection), "collation": collation}


MAX_NOTE_LENGTH = 4000
