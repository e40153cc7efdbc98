import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "elefrac_admin.settings")

app = Celery("elefrac_admin")
app.config_from_object("django.conf:settings", namespace="CELERY")
