from typing import Any
from uuid import uuid4

from django import forms

MAX_REASON_LENGTH = 500


class JobForm(forms.Form):
    """Subclasses add the job's own fields, and turn them into JSON in `parameters`."""

    reason = forms.CharField(
        max_length=MAX_REASON_LENGTH, required=False, help_text="Why now? It goes in the audit log."
    )
    token = forms.UUIDField(initial=uuid4, widget=forms.HiddenInput, required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.order_fields([name for name in self.fields if name != "reason"])

    def parameters(self) -> dict[str, Any]:
        return {}

    def job_for(self, kind: str) -> tuple[str, dict[str, Any]]:
        """Returns the kind of job to start, which what was sent may change, and its parameters."""
        return kind, self.parameters()
