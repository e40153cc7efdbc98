from django.apps import AppConfig
from django.core.signals import request_finished, request_started

from elefrac_admin.web.outages import begin_request, end_request


class WebConfig(AppConfig):
    name = "elefrac_admin.web"

    def ready(self) -> None:
        request_started.connect(begin_request)
        request_finished.connect(end_request)
