import os
import sys

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "elefrac_admin.settings")

# Celery puts the working folder first on the path, where a user's own ratings.py would replace our app.
_import_path = sys.path.copy()
app = Celery("elefrac_admin")
sys.path[:] = _import_path

app.config_from_object("django.conf:settings", namespace="CELERY")
