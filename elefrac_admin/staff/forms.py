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
