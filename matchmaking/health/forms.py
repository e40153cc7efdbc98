from django import forms

from elefrac_admin.web.forms import DayRangeForm
from ratings.models import team_mode_choices
from ratings.modes.forms import ModeSelect


class HealthForm(DayRangeForm):
    mode = forms.ChoiceField(
        choices=lambda: [("", "Any"), *team_mode_choices()], required=False, widget=ModeSelect
    )
    ignore_cutover = forms.BooleanField(label="Include matches before the cutover", required=False)
