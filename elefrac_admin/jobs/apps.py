from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class JobsConfig(AppConfig):
    name = "elefrac_admin.jobs"

    def ready(self) -> None:
        # Pages and commands need the kinds of job as much as workers do.
        autodiscover_modules("tasks")
