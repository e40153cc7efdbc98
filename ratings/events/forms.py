from datetime import date
from typing import Any

from django import forms

from elefrac_admin.db.fields import MAX_TEXT_LENGTH
from elefrac_admin.tablefile.forms import UploadForm
from elefrac_admin.tablefile.values import Unreadable, plain_text
from elefrac_admin.web.fields import DayField
from ratings.core.event_calendar import Span
from ratings.core.event_points import EventRules
from ratings.core.event_reports import MAX_EVENT_PLAYERS
from ratings.events.editing import TypedEvent
from ratings.events.files import EVENTS_FILE
from ratings.events.seasons import SeasonPlan
from ratings.models.events import USUAL_ROUNDING_STEP


class NameField(forms.CharField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(max_length=MAX_TEXT_LENGTH, **kwargs)

    def clean(self, value: Any) -> str:
        try:
            return plain_text(" ".join(super().clean(value).split()))
        except Unreadable as problem:
            raise forms.ValidationError(f"{str(problem).capitalize()}.") from None


class EventsUploadForm(UploadForm):
    layout = EVENTS_FILE


class EventForm(forms.Form):
    name = NameField()
    date = DayField(help_text="For an event of several days, the first.")
    players = forms.IntegerField(
        label="Players at the event",
        min_value=1,
        max_value=MAX_EVENT_PLAYERS,
        required=False,
        help_text="Leave it empty if the results below are everyone's.",
    )
    results = forms.CharField(
        strip=False,  # an error's row number must be the line that the admin sees
        widget=forms.Textarea({"rows": 14, "wrap": "off", "spellcheck": "false"}),
        help_text="Keep the header, and add a line for each player.",
    )
    versions_seen = forms.IntegerField(widget=forms.HiddenInput, required=False)

    def typed(self) -> TypedEvent:
        return TypedEvent(*(self.cleaned_data[name] for name in TypedEvent._fields))


class SeasonForm(forms.Form):
    name = NameField()
    first_day = DayField()
    last_day = DayField()
    patches = forms.CharField(
        label="Balance patches",
        required=False,
        max_length=4000,
        widget=forms.Textarea({"rows": 3}),
        help_text="One date to a line, such as 2026-03-02. Each starts a new period.",
    )
    rounding_step = forms.DecimalField(
        initial=USUAL_ROUNDING_STEP,
        min_value=0,
        max_value=EventRules().rounds,
        decimal_places=2,
        help_text="Expected wins go to the nearest multiple of this. 0 leaves them unrounded.",
    )

    def clean_patches(self) -> list[date]:
        field, days = DayField(input_formats=["%Y-%m-%d"]), []
        for word in self.cleaned_data["patches"].replace(",", " ").split():
            try:
                days.append(field.clean(word))
            except forms.ValidationError:
                raise forms.ValidationError(f"{word!r} is not a date such as 2026-03-02.") from None
        return days

    def plan(self) -> SeasonPlan:
        given = self.cleaned_data
        span = Span(given["first_day"], given["last_day"])
        return SeasonPlan(given["name"], span, given["patches"], given["rounding_step"])


class SeasonActionForm(forms.Form):
    action = forms.ChoiceField(choices=[(name, name) for name in ("lock", "unlock", "remove")])
    first_day = DayField()
    last_day = DayField()


class ViewpointForm(forms.Form):
    """A page's address: any day of the season or period to show, and whom to look for."""

    on = DayField(required=False)
    q = forms.CharField(max_length=MAX_TEXT_LENGTH, required=False)
