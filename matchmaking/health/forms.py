from django import forms

from elefrac_admin.web.forms import DayRangeForm
from ratings.models import team_mode_choices


class HealthForm(DayRangeForm):
    mode = forms.ChoiceField(choices=lambda: [("", "Any"), *team_mode_choices()], required=False)
    ignore_cutover = forms.BooleanField(label="Include matches before the cutover", required=False)
