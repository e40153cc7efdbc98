"""No form silently overwrites a colleague.

A form carries the values that it was made from. If those have changed by the time that it is sent, nothing is
saved. It comes back saying what changed, with the colleague's changes and the sender's own both filled in.
"""

import json
from contextlib import nullcontext
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse

from elefrac_admin.db.locks import write_lock
from elefrac_admin.web.pages import FormPage

SEEN = "seen"
CHANGES_SHOWN = 10


class EditPage(FormPage):
    """A page with a form whose initial values are what is stored."""

    # The write lock that `submit` takes, so that nothing can come between the check and the change.
    lock = ""

    def get_form(self, form_class: Any = None) -> Any:
        form = super().get_form(form_class)
        version = json.dumps(_stored_values(form))
        form.fields[SEEN] = forms.CharField(widget=forms.HiddenInput, required=False, initial=version)
        return form

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        with write_lock(self.lock) if self.lock else nullcontext():
            form = self.get_form()
            seen, stored = _seen_by(form), _stored_values(form)
            changed = [name for name, value in stored.items() if seen.get(name, value) != value]
            if not changed:
                return self.form_valid(form) if form.is_valid() else self.form_invalid(form)

        data = form.data = request.POST.copy()
        data[SEEN] = json.dumps(stored)
        for name in changed:
            if _as_text(form.fields[name], form[name].data) == seen[name]:
                data[name] = stored[name]
        news = "; ".join(_described(form[name], seen[name], stored[name]) for name in changed[:CHANGES_SHOWN])
        form.add_error(
            None,
            f"Nothing was saved, because this has been changed since you opened it. {news}. "
            "The form now has those changes, except where you made your own. Check it, and send it again.",
        )
        return self.form_invalid(form)


def _stored_values(form: forms.Form) -> dict[str, str]:
    return {
        name: _as_text(field, field.prepare_value(form.get_initial_for_field(field, name)))
        for name, field in form.fields.items()
        if name != SEEN
    }


def _seen_by(form: forms.Form) -> dict[str, str]:
    """A script need not send it."""
    try:
        return {name: str(value) for name, value in json.loads(form.data.get(SEEN, "")).items()}
    except (ValueError, AttributeError):
        return {}


def _as_text(field: forms.Field, value: Any) -> str:
    """The same for a stored value and for that value as a browser sends it back."""
    if isinstance(field, forms.BooleanField):
        return "on" if value else ""
    return "" if value is None else str(value).replace("\r\n", "\n").strip()


def _described(field: forms.BoundField, old: str, new: str) -> str:
    words = {"": "empty"} | {str(key): str(label) for key, label in getattr(field.field, "choices", [])}
    if isinstance(field.field, forms.BooleanField):
        words = {"": "off"}
    label = field.field.widget.attrs.get("aria-label", field.label)
    return f"{label} was {words.get(old, old)}, and is now {words.get(new, new)}"
