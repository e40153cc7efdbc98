from importlib import import_module

from django.apps import AppConfig


class StaffConfig(AppConfig):
    name = "elefrac_admin.staff"

    def ready(self) -> None:
        import_module("elefrac_admin.staff.receivers")
