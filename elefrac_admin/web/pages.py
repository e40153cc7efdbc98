"""The base of every page."""

from typing import Any, cast

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.views.generic import FormView, TemplateView, View

from elefrac_admin.audit.services import Actor
from elefrac_admin.db.locks import read_snapshot
from elefrac_admin.errors import Refusal
from elefrac_admin.staff.models import User
from elefrac_admin.staff.roles import Role


class StaffView(View):
    """The roles are enforced by `StaffOnlyMiddleware`."""

    role_to_view = Role.STAFF
    role_to_change = Role.ADMIN

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    @property
    def actor(self) -> Actor:
        return Actor.on_page(self.user)


class Page(StaffView, TemplateView):
    """Rendered from one snapshot of the database, so that it never mixes old ratings with new."""

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        with read_snapshot():
            context = self.get_context_data(**self.content())
            return cast(TemplateResponse, self.render_to_response(context)).render()

    def content(self) -> dict[str, Any]:
        return {}


class FormPage(StaffView, FormView):
    """A form whose `submit` calls a service. A refusal comes back as the form's error."""

    role_to_view = Role.ADMIN
    template_name = "form_page.html"

    def submit(self, form: Any) -> HttpResponse:
        raise NotImplementedError

    def form_valid(self, form: Any) -> HttpResponse:
        try:
            return self.submit(form)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
            return self.form_invalid(form)


class Action(StaffView):
    """A button whose `perform` calls a service. A refusal comes back as a message on `fallback`."""

    role_to_view = Role.ADMIN
    fallback = "/"

    def perform(self) -> HttpResponse:
        raise NotImplementedError

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            return self.perform()
        except Refusal as refusal:
            messages.error(request, str(refusal))
            return redirect(self.fallback)
