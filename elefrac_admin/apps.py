from importlib import import_module

from django.apps import AppConfig
from django.db.backends.signals import connection_created

from elefrac_admin.db.connecting import set_up_connection
from elefrac_admin.features import modules_called
from elefrac_admin.private_files import make_existing_files_private


class ShellConfig(AppConfig):
    name = "elefrac_admin"

    def ready(self) -> None:
        connection_created.connect(set_up_connection)
        import_module("elefrac_admin.checks")
        modules_called("receivers")
        # Pages and commands need the kinds of job as much as workers do.
        modules_called("tasks")
        make_existing_files_private()
