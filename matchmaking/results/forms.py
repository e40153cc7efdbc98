from typing import Any

from django import forms

from elefrac_admin.tablefile.values import Unreadable, read_duration
from elefrac_admin.web.fields import PlainFloatField
from elefrac_admin.wording import clock
from ratings.core.reports import MAX_SCORE


class ScoreField(PlainFloatField):
    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=-MAX_SCORE, max_value=MAX_SCORE, required=False, **kwargs)


class DurationField(forms.CharField):
    """This field gives seconds, and takes what a file's cell may hold."""

    widget = forms.TextInput({"placeholder": "12:34"})

    def __init__(self) -> None:
        super().__init__(max_length=20, required=False)

    def prepare_value(self, value: Any) -> Any:
        return clock(value) if isinstance(value, int) else value

    def clean(self, value: Any) -> Any:
        text = super().clean(value)
        try:
            return read_duration(text) if text else None
        except Unreadable as problem:
            raise forms.ValidationError(f"{str(problem).capitalize()}.") from None
