from typing import Any

from django import forms
from django.contrib.auth.forms import UserCreationForm

from elefrac_admin.staff.models import User
from elefrac_admin.staff.roles import Role
from elefrac_admin.web.fields import TimeZoneField


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(
        choices=Role.choices,
        coerce=lambda value: Role(int(value)),
        initial=Role.STAFF.value,
        help_text="Staff look. Moderators also handle cases. Admins also change things and run jobs.",
    )


class NewAccountForm(UserCreationForm):
    role = RoleForm.base_fields["role"]
    field_order = ["username", "role"]

    class Meta:
        model = User
        fields = ["username"]


class TimeZoneForm(forms.Form):
    time_zone = TimeZoneField(help_text="Pages show times, and read the ones you type, in this zone.")


class _CodeInput(forms.TextInput):
    def format_value(self, value: Any) -> None:
        """A refused code is of no further use, so the box comes back empty."""


class CodeForm(forms.Form):
    code = forms.CharField(
        max_length=40,
        widget=_CodeInput({"autocomplete": "one-time-code", "autocapitalize": "none", "autofocus": True}),
    )


class OwnPasswordForm(forms.Form):
    password = forms.CharField(
        label="Your password", strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )

    def __init__(self, user: User, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.user = user

    def clean_password(self) -> str:
        if not self.user.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError("That is not your password.")
        return self.cleaned_data["password"]


class SetUpForm(CodeForm, OwnPasswordForm):
    field_order = ["code", "password"]


class LoginPolicyForm(forms.Form):
    requires_two_factor = forms.BooleanField(
        label="Require two-factor login of everyone",
        required=False,
        help_text="Whoever lacks it is logged out, and sets it up at their next login.",
    )
