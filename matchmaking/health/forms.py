from django import forms

from elefrac_admin.web.forms import DayRangeForm
from matchmaking.core.makers import MAKER_CHOICES
from ratings.models import team_mode_choices
from ratings.modes.forms import ModeSelect


class HealthForm(DayRangeForm):
    mode = forms.ChoiceField(
        choices=lambda: [("", "Any"), *team_mode_choices()], required=False, widget=ModeSelect
    )
    maker = forms.ChoiceField(label="Sides made by", choices=[("", "Anyone"), *MAKER_CHOICES], required=False)
    ignore_cutover = forms.BooleanField(label="Include matches before the cutover", required=False)
