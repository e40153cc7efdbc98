from datetime import datetime, time, timedelta
from typing import Any

from django import forms
from django.utils import timezone

from elefrac_admin.db.fields import MAX_TEXT_LENGTH
from elefrac_admin.db.sorting import Caseless
from elefrac_admin.staff.models import User
from elefrac_admin.web.fields import DayField, ProseField
from matchmaking.models import Case
from ratings.models import Match, Player

NOON, EVENING = 12, 20
ROUGH_TIMES = [("", "Any time"), ("9", "Morning"), ("15", "Afternoon"), ("20", "Evening"), ("23", "Night")]


class FinderForm(forms.Form):
    name = forms.CharField(
        label="Player", max_length=MAX_TEXT_LENGTH, help_text="Part of a name, past or present"
    )
    other = forms.CharField(
        label="With or against", max_length=MAX_TEXT_LENGTH, required=False, help_text="Optional"
    )
    day = DayField(label="Around", required=False, help_text="Empty for the latest")
    hour = forms.ChoiceField(
        label="Time of day",
        choices=ROUGH_TIMES,
        required=False,
        help_text="With no date, Evening is last night",
    )

    def around(self) -> datetime | None:
        """Without a day, it is the latest such time. But Evening and Night always mean last night."""
        day, hour, now = self.cleaned_data["day"], self.cleaned_data["hour"], timezone.localtime()
        if hour and not day:
            day = now.date() - timedelta(days=int(hour) >= EVENING or now.hour < int(hour))
        return day and timezone.make_aware(datetime.combine(day, time(int(hour or NOON))))


class ComplaintForm(forms.Form):
    category = forms.ChoiceField(choices=Case.Category.choices)
    complainant = forms.ModelChoiceField(
        Player.objects.none(), label="Who complained", required=False, empty_label="Someone else"
    )
    about = forms.ModelChoiceField(
        Player.objects.none(), label="About whom", required=False, empty_label="Nobody in particular"
    )
    text = ProseField(label="What they said")

    def __init__(self, match: Match, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        for name in ("complainant", "about"):
            who: Any = self.fields[name]
            who.queryset = Player.objects.filter(appearances__match=match).order_by(Caseless("name"))


class CaseActionForm(forms.Form):
    action = forms.ChoiceField(
        choices=[(name, name) for name in ("note", "take", "release", *Case.Status.values)]
    )
    text = ProseField(required=False)
    seen = forms.IntegerField(required=False, min_value=0, max_value=2**62)


class StaffLinkForm(forms.Form):
    account = forms.ModelChoiceField(
        User.objects.order_by(Caseless("username")),
        required=False,
        empty_label="None",
        help_text="A case warns its moderator, and everyone else, if they played in the match.",
    )
