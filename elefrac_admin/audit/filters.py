import django_filters as filters
from django.db.models import Q, QuerySet

from elefrac_admin.audit.models import AuditEntry, Channel
from elefrac_admin.audit.services import with_subject_like
from elefrac_admin.db.sorting import Caseless
from elefrac_admin.staff.models import User
from elefrac_admin.web.filters import DayFilter


class AuditFilter(filters.FilterSet):
    q = filters.CharFilter(label="Search", method="search")
    user = filters.ModelChoiceFilter(label="Account", queryset=User.objects.order_by(Caseless("username")))
    channel = filters.ChoiceFilter(label="Through", choices=Channel.choices)
    since = DayFilter("at", "gte", label="From")
    until = DayFilter("at", "lte", label="To")

    def search(self, entries: QuerySet[AuditEntry], name: str, text: str) -> QuerySet[AuditEntry]:
        return entries.filter(Q(action__icontains=text) | Q(detail__icontains=text) | with_subject_like(text))
