from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.utils.module_loading import autodiscover_modules

from elefrac_admin.db.keepalive import notice_lost_machines


class JobsConfig(AppConfig):
    name = "elefrac_admin.jobs"

    def ready(self) -> None:
        connection_created.connect(notice_lost_machines)
        # Pages and commands need the kinds of job as much as workers do.
        autodiscover_modules("tasks")
