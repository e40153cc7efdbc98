import math
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, NamedTuple

import django_filters as filters
from django import forms
from django.db.models import Model, QuerySet
from django.http import QueryDict
from django.utils import timezone

from elefrac_admin import wording
from elefrac_admin.web.fields import DayField


class DayFilter(filters.DateFilter):
    """Bounds a time by a whole day in the viewer's zone: `gte` from its start, `lte` to its end."""

    field_class = DayField

    def filter(self, rows: QuerySet[Any], day: date | None) -> QuerySet[Any]:
        if day is None:
            return rows
        lookup, edge = ("gte", day) if self.lookup_expr == "gte" else ("lt", day + timedelta(days=1))
        midnight = timezone.make_aware(datetime.combine(edge, time.min))
        return rows.filter(**{f"{self.field_name}__{lookup}": midnight})


class RoundedFilter(filters.NumberFilter):
    """Bounds a figure by the whole number that pages show for it: 1199.6 is a rating "from 1200"."""

    LARGEST = 10**12

    def filter(self, rows: QuerySet[Any], bound: Decimal | None) -> QuerySet[Any]:
        if bound is None:
            return rows
        bound = min(max(bound, Decimal(-self.LARGEST)), Decimal(self.LARGEST))
        if self.lookup_expr == "gte":
            beyond, shown, edge = "gt", math.ceil(bound), math.ceil(bound) - 0.5
        else:
            beyond, shown, edge = "lt", math.floor(bound), math.floor(bound) + 0.5
        # An exact half is shown as its even neighbour.
        lookup = self.lookup_expr if round(edge) == shown else beyond
        return rows.filter(**{f"{self.field_name}__{lookup}": edge})


class YesNoFilter(filters.TypedChoiceFilter):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        choices = [("", "Any"), ("yes", "Yes"), ("no", "No")]
        super().__init__(*args, choices=choices, coerce=lambda answer: answer == "yes", **kwargs)


class Chip(NamedTuple):
    label: str
    value: str
    query_without: str


def active_filters(form: forms.Form, query: QueryDict) -> list[Chip]:
    chips = []
    for name, value in form.cleaned_data.items():
        typed = query.get(name)
        if not typed:
            continue
        if isinstance(value, Model):
            shown = str(value)
        elif isinstance(value, date):
            shown = wording.day(value)
        else:
            choices = getattr(form.fields[name], "choices", [])
            shown = next((str(label) for key, label in choices if str(key) == typed), typed)
        others = query.copy()
        del others[name]
        others.pop("page", None)
        chips.append(Chip(str(form[name].label), shown, others.urlencode()))
    return chips
