from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.decorators import method_decorator

from elefrac_admin.staff import enrolment, half_login, login_attempts, two_factor
from elefrac_admin.staff.forms import CodeForm
from elefrac_admin.web.pages import FormPage

FEW_RECOVERY_CODES = 3


class Login(LoginView):
    template_name = "staff/login.html"

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        login_attempts.tidy()
        return super().post(request, *args, **kwargs)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        user = form.get_user()
        if not (user.has_two_factor or two_factor.is_required()):
            return super().form_valid(form)
        half_login.begin(self.request, user, self.get_success_url())
        return redirect("login-code" if user.has_two_factor else "login-set-up")


@method_decorator(login_not_required, name="dispatch")
class _SecondStep(FormPage):
    form_class = CodeForm
    for_accounts_with_two_factor: bool

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        begun = half_login.current(request)
        if not begun or begun.user.has_two_factor != self.for_accounts_with_two_factor:
            return redirect("login")
        self.account, self.destination = begun
        return super().dispatch(request, *args, **kwargs)


class EnterCode(_SecondStep):
    template_name = "staff/login_code.html"
    for_accounts_with_two_factor = True

    def submit(self, form: CodeForm) -> HttpResponse:
        two_factor.check_code(self.account, form.cleaned_data["code"])
        half_login.finish(self.request, self.account)
        left = two_factor.recovery_codes_left(self.account)
        if left <= FEW_RECOVERY_CODES:
            messages.warning(
                self.request, f"Recovery codes left: {left}. Make new ones on your account's page."
            )
        return redirect(self.destination)


class SetUpAtLogin(_SecondStep):
    template_name = "staff/login_set_up.html"
    for_accounts_with_two_factor = False

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(offer=enrolment.offer(self.request, self.account), **kwargs)

    def submit(self, form: CodeForm) -> HttpResponse:
        codes = enrolment.accept(self.request, self.account, form.cleaned_data["code"])
        half_login.finish(self.request, self.account)
        return render(self.request, "staff/recovery_codes.html", {"codes": codes, "next": self.destination})
