import django_filters as filters
from django.db.models import QuerySet

from elefrac_admin.web.fields import DayField
from elefrac_admin.web.filters import YesNoFilter
from ratings.core.event_reports import name_key
from ratings.models import Event


class EventFilter(filters.FilterSet):
    q = filters.CharFilter(label="Name", method="search")
    deleted = YesNoFilter(label="Deleted")
    since = filters.DateFilter("date", "gte", label="From", widget=DayField.widget)
    until = filters.DateFilter("date", "lte", label="To", widget=DayField.widget)

    def search(self, events: QuerySet[Event], name: str, text: str) -> QuerySet[Event]:
        return events.filter(key__contains=name_key(text))
