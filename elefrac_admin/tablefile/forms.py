from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from elefrac_admin.jobs.forms import JobForm
from elefrac_admin.tablefile.encodings import ENCODINGS
from elefrac_admin.tablefile.layout import Layout
from elefrac_admin.tablefile.source import Source, read_pair
from elefrac_admin.tablefile.uploads import remembered_encoding, store_upload
from elefrac_admin.web.fields import TimeZoneField

MAX_UPLOAD_BYTES = 100 << 20
UPLOAD_TOO_LARGE = (
    f"The file is over {MAX_UPLOAD_BYTES >> 20} MB. Split it, or import it with the command line."
)


class PairsField(forms.CharField):
    widget = forms.Textarea({"rows": 3})

    def __init__(self, shape: str, **kwargs: Any) -> None:
        super().__init__(max_length=10_000, required=False, **kwargs)
        self._shape = shape

    def clean(self, value: Any) -> Any:
        try:
            return [
                read_pair(line, self._shape) for line in super().clean(value).splitlines() if line.strip()
            ]
        except ValueError as problem:
            raise forms.ValidationError(str(problem)) from None


class ChannelsField(forms.CharField):
    def __init__(self) -> None:
        help_text = "If the dump holds several communities: the ids of those to read, with spaces between."
        super().__init__(max_length=2000, required=False, help_text=help_text)

    def clean(self, value: Any) -> Any:
        return super().clean(value).replace(",", " ").split()


class SheetsField(forms.CharField):
    widget = forms.Textarea({"rows": 2})

    def __init__(self) -> None:
        help_text = "If a workbook has a sheet for each season: the names of those to read, one to a line."
        super().__init__(max_length=10_000, required=False, help_text=help_text)

    def clean(self, value: Any) -> Any:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


class UploadForm(JobForm):
    """Starts a job that reads a file. The fields mirror the import commands' options."""

    layout: Layout | None = None
    # Most files need none of these, so the page folds them away.
    folded_fields = (
        "date_order",
        "decimal",
        "encoding",
        "sheets",
        "columns",
        "values",
        "mode",
        "new_modes",
        "names_between",
        "source_name",
        "in_order",
        "as_read",
        "skip_bad",
        "channels",
    )

    file = forms.FileField(
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx"}),
        help_text=f"CSV or xlsx, up to {MAX_UPLOAD_BYTES >> 20} MB.",
    )
    time_zone = TimeZoneField(initial="UTC", required=False, help_text="For times that have no offset.")
    date_order = forms.ChoiceField(
        choices=[("", "Tell me if unclear"), ("dmy", "Day first (dmy)"), ("mdy", "Month first (mdy)")],
        required=False,
        help_text="For dates such as 03/04/2026.",
    )
    decimal = forms.ChoiceField(
        label="Decimal mark",
        choices=[("", "Tell me if unclear"), ("point", "Point"), ("comma", "Comma")],
        required=False,
        help_text="For numbers such as 1,500.",
    )
    encoding = forms.ChoiceField(
        choices=[("utf-8", "UTF-8, or ask me"), *ENCODINGS.items()],
        required=False,
        help_text="For CSV files.",
    )
    sheets = SheetsField()

    columns = PairsField(
        "OURS=THEIRS", help_text="If the file has other titles: ours=theirs, one pair to a line."
    )

    def clean_file(self) -> UploadedFile:
        upload = self.cleaned_data["file"]
        if upload.size > MAX_UPLOAD_BYTES:
            raise forms.ValidationError(UPLOAD_TOO_LARGE)
        return upload

    def parameters(self) -> dict[str, Any]:
        upload = self.cleaned_data["file"]
        options = {key: value for key, value in self.cleaned_data.items() if value and key in Source._fields}
        source = Source("", upload.name, upload=store_upload(upload), **options)
        return {"source": source._replace(fallback_encoding=remembered_encoding(source)).as_json()}

    def job_for(self, kind: str) -> tuple[str, dict[str, Any]]:
        return self.first_job(kind, self.parameters())

    @classmethod
    def first_job(cls, kind: str, parameters: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        """Returns the job with which a stored upload starts, which its content may change."""
        return kind, parameters
