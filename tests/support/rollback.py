from contextlib import contextmanager

from django.db import transaction


@contextmanager
def rolled_back():
    """For trying one history, and then another, in the same test."""
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
