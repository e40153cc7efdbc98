"""The forms of Import ratings."""

from typing import Any

from django import forms
from more_itertools import duplicates_everseen

from elefrac_admin.jobs.forms import JobForm
from elefrac_admin.tablefile.forms import MAX_UPLOAD_BYTES, ChannelsField, UploadForm
from elefrac_admin.tablefile.uploads import on_this_machine
from elefrac_admin.web.fields import MomentField
from matchmaking.corrections.carried_ratings import Meaning
from matchmaking.corrections.ratings_files import LARGEST, RATINGS_FILE, has_other_titles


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
    as_of = MomentField(required=False, help_text="When the ratings held, in your time zone, if you know.")
    meaning = forms.ChoiceField(
        label="With no time, they are",
        choices=[
            ("", "Ask me if it matters"),
            (Meaning.INCLUDES_HISTORY.value, "Ratings that include the matches stored here"),
            (Meaning.STARTING_POINTS.value, "Starting points, from before those matches"),
        ],
        required=False,
    )
    channels = ChannelsField()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["file"].widget.attrs["accept"] += ",.zip"
        self.fields[
            "file"
        ].help_text = f"CSV, xlsx or a zip of PUBobot2's tables, up to {MAX_UPLOAD_BYTES >> 20} MB."

    def clean(self) -> None:
        if self.cleaned_data.get("as_of") and self.cleaned_data.get("meaning"):
            self.add_error("meaning", "Choose this or give a time, but not both.")

    def parameters(self) -> dict[str, Any]:
        centre, scale, as_of = (self.cleaned_data[name] for name in ("centre", "scale", "as_of"))
        return super().parameters() | {
            "centre": centre,
            "scale": 1.0 if scale is None else scale,
            "as_of": as_of and as_of.isoformat(),
            "meaning": self.cleaned_data["meaning"],
        }

    def job_for(self, kind: str) -> tuple[str, dict[str, Any]]:
        parameters = self.parameters()
        with on_this_machine(parameters["source"]) as source:
            return "survey_ratings" if has_other_titles(source) else kind, parameters


class RatingsMappingForm(JobForm):
    """It has a menu for each of the file's columns."""

    def __init__(self, titles: list[str], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        proposed = {titles.index(theirs): ours for ours, theirs in RATINGS_FILE.guess_by_title(titles)}
        choices = [("", "Ignore it"), *((column.name, column.name) for column in RATINGS_FILE.columns)]
        self.columns = []
        for position, title in enumerate(titles):
            self.fields[f"column-{position}"] = forms.ChoiceField(
                choices=choices,
                required=False,
                disabled=not title,
                widget=forms.Select({"aria-label": f"Read {title} as"}),
                initial=proposed.get(position),
            )
            self.columns.append((title, self[f"column-{position}"]))

    def clean(self) -> None:
        chosen = [ours for ours, _ in self._chosen()]
        if missing := [name for name in RATINGS_FILE.required if name not in chosen]:
            raise forms.ValidationError(f"Say which column holds {', '.join(missing)}.")
        if twice := list(duplicates_everseen(chosen)):
            raise forms.ValidationError(f"Only one column can be {twice[0]}.")

    def pairs(self) -> list[tuple[str, str]]:
        """Each of our columns is named, so that a title that is ignored is not read after all."""
        chosen = dict(self._chosen())
        return [(column.name, chosen.get(column.name, "")) for column in RATINGS_FILE.columns]

    def _chosen(self) -> list[tuple[str, str]]:
        return [(ours, title) for title, field in self.columns if (ours := self.cleaned_data.get(field.name))]
