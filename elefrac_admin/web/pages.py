"""The base of every page."""

import json
from typing import Any, NamedTuple, cast

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.views.generic import FormView, TemplateView, View

from elefrac_admin.audit.services import Actor
from elefrac_admin.db.locks import read_snapshot
from elefrac_admin.errors import Refusal
from elefrac_admin.questions import Question, Unanswered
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


class Confirmation(NamedTuple):
    """What `widgets/questions.html` shows."""

    questions: list[Question]
    label: str
    # The button's value. It is JSON, because a browser would alter a line break in a bare key.
    keys: str


class FormPage(StaffView, FormView):
    """A form whose `submit` calls a service. A refusal comes back as the form's error.

    A service that has questions is given `answered`. Its questions come back with a button that says yes.
    """

    role_to_view = Role.ADMIN
    template_name = "form_page.html"
    confirm_label = "Yes, save it"

    @property
    def answered(self) -> frozenset[str]:
        try:
            keys = json.loads(self.request.POST.get("answered", "[]"))
        except (ValueError, RecursionError):
            return frozenset()
        return frozenset(map(str, keys if isinstance(keys, list) else ()))

    def submit(self, form: Any) -> HttpResponse:
        raise NotImplementedError

    def form_valid(self, form: Any) -> HttpResponse:
        try:
            return self.submit(form)
        except Unanswered as unanswered:
            keys = self.answered | {question.key for question in unanswered.questions}
            form.confirmation = Confirmation(
                unanswered.questions, self.confirm_label, json.dumps(sorted(keys))
            )
            return self.form_invalid(form)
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
