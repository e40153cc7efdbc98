"""The site's shell: settings, staff access, jobs, the audit log and shared widgets. It knows no ratings."""

from elefrac_admin.celery import app as celery_app

VERSION = "0.3.0"

__all__ = ["VERSION", "celery_app"]
