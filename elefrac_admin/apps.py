from importlib import import_module

from django.apps import AppConfig

from elefrac_admin.features import modules_called
from elefrac_admin.private_files import make_existing_files_private


class ShellConfig(AppConfig):
    name = "elefrac_admin"

    def ready(self) -> None:
        import_module("elefrac_admin.checks")
        modules_called("receivers")
        # Pages and commands need the kinds of job as much as workers do.
        modules_called("tasks")
        make_existing_files_private()
