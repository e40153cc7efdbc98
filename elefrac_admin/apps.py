from importlib import import_module

from django.apps import AppConfig


class ShellConfig(AppConfig):
    name = "elefrac_admin"

    def ready(self) -> None:
        import_module("elefrac_admin.checks")
