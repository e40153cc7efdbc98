from datetime import UTC
from typing import Any

from django import forms

from elefrac_admin.jobs.forms import JobForm
from elefrac_admin.web.fields import MomentField
from ratings.models import Generation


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
