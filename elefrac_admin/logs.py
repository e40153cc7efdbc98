"""Keeps names as text in logs and terminals: none can start an entry of its own, or send an escape code."""

import logging
from typing import Any

from celery.signals import after_setup_logger, after_setup_task_logger


def printable(text: str) -> str:
    """Spells out every control character but the line break."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


class EntryFormatter(logging.Formatter):
    """Only an entry's first line starts at the margin."""

    def __init__(self) -> None:
        super().__init__("{asctime} {levelname} {name}: {message}", style="{")

    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record)).replace("\n", "\n    ")


def _format_worker_logs(logger: logging.Logger, **kwargs: Any) -> None:
    for handler in logger.handlers:
        handler.setFormatter(EntryFormatter())


# Celery replaces the handlers that the settings name with its own.
after_setup_logger.connect(_format_worker_logs)
after_setup_task_logger.connect(_format_worker_logs)
