from datetime import date, timedelta
from typing import NamedTuple

from django import forms
from django.utils.http import urlencode

from elefrac_admin.web.fields import DayField

PRESET_DAYS = {"30 days": 30, "90 days": 90, "1 year": 365}


class Preset(NamedTuple):
    label: str
    query: str
    is_current: bool


def require_order(form: forms.Form, low: str, high: str) -> None:
    first, last = form.cleaned_data.get(low), form.cleaned_data.get(high)
    if first is not None and last is not None and last < first:
        form.add_error(high, "The range ends before it starts.")


class DayRangeForm(forms.Form):
    since = DayField(label="From", required=False)
    until = DayField(label="To", required=False)

    def clean(self) -> None:
        require_order(self, "since", "until")

    def presets(self, latest: date) -> list[Preset]:
        """The ranges end on the last day with data, so that they work on an old history too."""
        asked = {name: self.data[name] for name in self.fields if self.data.get(name)}
        others = {name: value for name, value in asked.items() if name not in ("since", "until")}
        queries = {
            label: others | {"since": str(latest - timedelta(days - 1)), "until": str(latest)}
            for label, days in PRESET_DAYS.items()
        } | {"All time": others}
        return [Preset(label, urlencode(query), query == asked) for label, query in queries.items()]
