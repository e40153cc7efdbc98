import django_filters as filters

from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.registry import KINDS


class JobFilter(filters.FilterSet):
    kind = filters.ChoiceFilter(
        label="Job", choices=lambda: [(kind.name, kind.title) for kind in KINDS.values()]
    )
    status = filters.ChoiceFilter(label="Status", choices=Job.Status.choices)
