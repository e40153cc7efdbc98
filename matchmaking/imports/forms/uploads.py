from typing import Any

from django import forms

from elefrac_admin.tablefile.forms import MAX_UPLOAD_BYTES, ChannelsField, PairsField, UploadForm
from elefrac_admin.tablefile.uploads import on_this_machine
from matchmaking.imports.layouts import MATCHES_FILE
from matchmaking.imports.survey import first_step
from ratings.models import mode_choices


class HistoryUploadForm(UploadForm):
    guide = "imports/guide.html"

    values = PairsField(
        "THEIRS=OURS",
        label="Words",
        help_text="If it has other words for modes, sides or results: theirs=ours, one pair to a line.",
    )
    mode = forms.ChoiceField(
        choices=lambda: [("", "None"), *mode_choices()], required=False, help_text="For rows that name none."
    )


class MatchesUploadForm(HistoryUploadForm):
    layout = MATCHES_FILE

    names_between = forms.CharField(
        label="Between names",
        max_length=10,
        required=False,
        help_text="What parts the players in a cell, such as &. Type none if each cell is one player.",
    )
    source_name = forms.CharField(
        label="Name of this sheet",
        max_length=100,
        required=False,
        help_text="Only needed to tell apart two sheets that have the same titles and mode.",
    )
    in_order = forms.BooleanField(label="The rows have no dates, and stand oldest first", required=False)
    as_read = forms.BooleanField(label="Take it even if its games look unlikely", required=False)
    skip_bad = forms.BooleanField(label="Leave out bad matches, and import the rest", required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["file"].widget.attrs["accept"] += ",.zip"

    @classmethod
    def first_job(cls, kind: str, parameters: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        described = parameters["source"]
        with on_this_machine(described) as source:
            kind, options = first_step(source)
        return kind, {"source": described | options}


class PubobotUploadForm(HistoryUploadForm):
    file = forms.FileField(
        widget=forms.FileInput({"accept": ".zip"}),
        help_text=f"A zip of the bot's tables as CSV files, up to {MAX_UPLOAD_BYTES >> 20} MB.",
    )
    sheets = None  # type: ignore[assignment]
    channels = ChannelsField()
