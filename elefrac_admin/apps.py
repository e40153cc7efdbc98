from importlib import import_module

from django.apps import AppConfig

from elefrac_admin.private_files import make_existing_files_private


class ShellConfig(AppConfig):
    name = "elefrac_admin"

    def ready(self) -> None:
        import_module("elefrac_admin.checks")
        make_existing_files_private()
