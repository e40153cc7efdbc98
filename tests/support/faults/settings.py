"""The product's own settings, with gates, and a sweep every second."""

from datetime import timedelta

from elefrac_admin.settings import *  # noqa: F403
from elefrac_admin.settings import CELERY_BEAT_SCHEDULE
from tests.support.faults import stepping

CELERY_BEAT_SCHEDULE["sweep"]["schedule"] = timedelta(seconds=1)
CELERY_WORKER_LOST_WAIT = 0.1
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

stepping.install()
