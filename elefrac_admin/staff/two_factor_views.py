from typing import Any

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from elefrac_admin.staff import enrolment, two_factor
from elefrac_admin.staff.forms import LoginPolicyForm, OwnPasswordForm, SetUpForm
from elefrac_admin.staff.models import User
from elefrac_admin.staff.roles import Role
from elefrac_admin.web.editing import EditPage
from elefrac_admin.web.pages import Action, FormPage


class _OwnTwoFactor(FormPage):
    """Asks for the password, so that an unattended browser is not enough."""

    role_to_view = role_to_change = Role.STAFF
    form_class = OwnPasswordForm

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"user": self.user}

    def show_once(self, codes: list[str]) -> HttpResponse:
        shown = {"codes": codes, "next": reverse("staff:profile")}
        return render(self.request, "staff/recovery_codes.html", shown)


class SetUp(_OwnTwoFactor):
    template_name = "staff/set_up.html"
    form_class = SetUpForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(offer=enrolment.offer(self.request, self.user), **kwargs)

    def submit(self, form: SetUpForm) -> HttpResponse:
        codes = enrolment.accept(self.request, self.user, form.cleaned_data["code"])
        update_session_auth_hash(self.request, self.user)
        return self.show_once(codes)


class RenewRecoveryCodes(_OwnTwoFactor):
    extra_context = {"title": "New recovery codes", "submit": "Replace the old ones"}

    def submit(self, form: OwnPasswordForm) -> HttpResponse:
        return self.show_once(two_factor.renew_recovery_codes(self.user))


class TurnOff(_OwnTwoFactor):
    extra_context = {"title": "Turn off two-factor login", "submit": "Turn it off"}

    def submit(self, form: OwnPasswordForm) -> HttpResponse:
        two_factor.turn_off(self.user)
        update_session_auth_hash(self.request, self.user)
        messages.success(self.request, "Two-factor login is off.")
        return redirect("staff:profile")


class Reset(Action):
    fallback = "staff:accounts"

    def perform(self) -> HttpResponse:
        account = get_object_or_404(User, pk=self.kwargs["pk"])
        if account == self.user:  # that takes the password
            return redirect("staff:two-factor-off")
        two_factor.reset(self.actor, account)
        messages.success(self.request, f"{account} is logged out, and can set up two-factor login anew.")
        return redirect("staff:accounts")


class ChangePolicy(EditPage):
    lock = "staff"
    form_class = LoginPolicyForm
    extra_context = {"title": "Login policy"}

    def get_initial(self) -> dict[str, Any]:
        return {"requires_two_factor": two_factor.is_required()}

    def submit(self, form: LoginPolicyForm) -> HttpResponse:
        required = form.cleaned_data["requires_two_factor"]
        two_factor.set_required(self.user, required)
        messages.success(self.request, f"Two-factor login is {'required' if required else 'optional'}.")
        return redirect("staff:accounts")
