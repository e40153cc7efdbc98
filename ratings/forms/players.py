from datetime import UTC
from typing import Any

from django import forms

from elefrac_admin.jobs.forms import JobForm
from elefrac_admin.tablefile.forms import ChannelsField, UploadForm
from elefrac_admin.web.fields import MomentField
from ratings.models import Generation
from ratings.services.players.carried_ratings import LARGEST, RATINGS_FILE
from ratings.services.players.files import PLAYERS_FILE


class PlayersUploadForm(UploadForm):
    layout = PLAYERS_FILE


class RatingsUploadForm(UploadForm):
    layout = RATINGS_FILE

    centre = forms.FloatField(
        min_value=-LARGEST, max_value=LARGEST, help_text="Their rating that becomes our 1000, such as 1500."
    )
    scale = forms.FloatField(
        min_value=0,
        max_value=LARGEST,
        required=False,
        help_text="Our points for one of theirs: 1 if empty, and 24 for TrueSkill.",
    )
    as_of = MomentField(
        required=False,
        help_text=(
            "In your time zone, for ratings that already include your imported matches. If empty, they are "
            "starting points."
        ),
    )
    channels = ChannelsField()

    def parameters(self) -> dict[str, Any]:
        centre, scale, as_of = (self.cleaned_data[name] for name in ("centre", "scale", "as_of"))
        return super().parameters() | {
            "centre": centre,
            "scale": 1.0 if scale is None else scale,
            "as_of": as_of and as_of.isoformat(),
        }


class SeedingForm(JobForm):
    before = MomentField(
        label="Cutover",
        required=False,
        initial=lambda: Generation.live().cutover,
        help_text="In your time zone. Matches before it feed the seeds, and are no longer rated.",
    )
    clear = forms.BooleanField(label="Clear the cutover instead, and rate all history", required=False)

    def clean(self) -> None:
        if not (self.errors or self.cleaned_data["before"] or self.cleaned_data["clear"]):
            self.add_error("before", "Give a time, or tick the box to clear the cutover.")

    def parameters(self) -> dict[str, Any]:
        if self.cleaned_data["clear"]:
            return {"before": None}
        return {"before": self.cleaned_data["before"].astimezone(UTC).isoformat()}
