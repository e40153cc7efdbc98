"""The site's shell: settings, staff access, jobs, the audit log and shared widgets. It knows no ratings."""

from elefrac_admin.celery import app as celery_app

__all__ = ["celery_app"]
