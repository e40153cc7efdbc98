from typing import Any

from django import template
from django.conf import settings

from elefrac_admin.jobs.vitals import overdue_kinds, worker_silence

register = template.Library()


@register.inclusion_tag("jobs/vitals.html")
def job_vitals() -> dict[str, Any]:
    return {"silence": worker_silence(), "overdue": overdue_kinds(), "embedded": settings.EMBEDDED_WORKER}
