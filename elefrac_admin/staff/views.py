from functools import cached_property
from typing import Any

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from elefrac_admin.staff import services, two_factor
from elefrac_admin.staff.forms import NewAccountForm, RoleForm, TimeZoneForm
from elefrac_admin.staff.models import User
from elefrac_admin.staff.roles import Role
from elefrac_admin.staff.tables import AccountTable
from elefrac_admin.web.editing import EditPage
from elefrac_admin.web.lists import ListPage
from elefrac_admin.web.pages import FormPage


class AccountList(ListPage):
    role_to_view = Role.ADMIN
    template_name = "staff/accounts.html"
    table_class = AccountTable

    def rows(self) -> QuerySet[User]:
        return User.objects.all()


class NewAccount(FormPage):
    form_class = NewAccountForm
    extra_context = {"title": "Add a staff account", "submit": "Create account"}

    def submit(self, form: NewAccountForm) -> HttpResponse:
        entered = form.cleaned_data
        user = services.create_account(self.actor, entered["username"], entered["password1"], entered["role"])
        messages.success(self.request, f"{user} can now log in.")
        return redirect("staff:accounts")


class _AccountPage(FormPage):
    @cached_property
    def account(self) -> User:
        return get_object_or_404(User, pk=self.kwargs["pk"])


class ChangeRole(_AccountPage, EditPage):
    lock = "staff"
    template_name = "staff/account.html"
    form_class = RoleForm

    def get_initial(self) -> dict[str, Any]:
        return {"role": self.account.role.value}

    def submit(self, form: RoleForm) -> HttpResponse:
        services.change_role(self.actor, self.account, form.cleaned_data["role"])
        messages.success(self.request, f"The role of {self.account} is now: {self.account.role.label}.")
        return redirect("/" if self.account == self.user else "staff:accounts")


class SetPassword(_AccountPage):
    template_name = "staff/set_password.html"
    form_class = SetPasswordForm

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        if self.account == self.user:  # that takes the old one, so an unattended browser is not enough
            return redirect("staff:own-password")
        return super().dispatch(request, *args, **kwargs)

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"user": self.account}

    def submit(self, form: SetPasswordForm) -> HttpResponse:
        services.set_password(self.actor, self.account, form.cleaned_data["new_password1"])
        messages.success(self.request, f"{self.account} has a new password.")
        return redirect("staff:accounts")


class Profile(FormPage):
    role_to_view = role_to_change = Role.STAFF
    template_name = "staff/profile.html"
    form_class = TimeZoneForm

    def get_initial(self) -> dict[str, Any]:
        return {"time_zone": self.user.time_zone}

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**kwargs) | {
            "recovery_codes_left": two_factor.recovery_codes_left(self.user),
            "two_factor_required": two_factor.is_required(),
        }

    def submit(self, form: TimeZoneForm) -> HttpResponse:
        services.set_time_zone(self.actor, self.user, form.cleaned_data["time_zone"])
        messages.success(self.request, f"Times are now shown in {self.user.time_zone}.")
        return redirect("staff:profile")


class ChangeOwnPassword(FormPage):
    role_to_view = role_to_change = Role.STAFF
    form_class = PasswordChangeForm
    extra_context = {"title": "Change your password", "submit": "Change password"}

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"user": self.user}

    def submit(self, form: PasswordChangeForm) -> HttpResponse:
        services.set_password(self.actor, self.user, form.cleaned_data["new_password1"])
        update_session_auth_hash(self.request, self.user)
        messages.success(self.request, "Your password is changed.")
        return redirect("staff:profile")
