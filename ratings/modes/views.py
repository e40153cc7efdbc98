from functools import cached_property
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from elefrac_admin.jobs.queue import start_job
from elefrac_admin.models import Site
from elefrac_admin.web.editing import EditPage
from elefrac_admin.web.pages import Action, FormPage
from ratings.core.records import Mode, has_sides
from ratings.models import AddedMode, IsLive, added_modes
from ratings.modes.editing import add_mode, change_site, delete_mode, edit_mode, set_balanced
from ratings.modes.forms import HIDDEN, SHOWN, EditModeForm, ModeForm, SiteForm
from ratings.modes.uses import is_used


class SettingsPage(EditPage):
    template_name = "modes/settings.html"
    form_class = SiteForm
    lock = "site"

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"site": Site.objects.first() or Site()}

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        fixed = [(mode, has_sides(mode)) for mode in Mode]
        return super().get_context_data(added=added_modes().values(), fixed=fixed, **kwargs)

    def submit(self, form: SiteForm) -> HttpResponse:
        change_site(
            self.actor,
            form.cleaned_data["name"],
            form.stat_words(),
            hidden_methods=form.methods(HIDDEN),
            shown_methods=form.methods(SHOWN),
        )
        messages.success(self.request, "The settings are saved.")
        return redirect("modes:settings")


class AddMode(FormPage):
    form_class = ModeForm
    extra_context = {"title": "Add a mode", "submit": "Add"}

    def submit(self, form: ModeForm) -> HttpResponse:
        mode = add_mode(self.actor, **form.cleaned_data)
        messages.success(self.request, f"Files and servers can now name {mode}, or its key, {mode.key}.")
        return redirect("modes:settings")


class EditMode(EditPage):
    template_name = "modes/edit.html"
    form_class = EditModeForm

    @cached_property
    def mode(self) -> AddedMode:
        return get_object_or_404(AddedMode, IsLive("imported_by"), pk=self.kwargs["pk"])

    def get_initial(self) -> dict[str, Any]:
        return {"name": self.mode.name, "is_hidden": not self.mode.is_in_menus}

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(title=self.mode.name, is_used=is_used(self.mode), **kwargs)

    def submit(self, form: EditModeForm) -> HttpResponse:
        edit_mode(
            self.actor, self.mode, form.cleaned_data["name"], is_in_menus=not form.cleaned_data["is_hidden"]
        )
        messages.success(self.request, "The mode is saved.")
        return redirect("modes:settings")


class ChangeMode(Action):
    fallback = "modes:settings"

    def perform(self) -> HttpResponse:
        mode, sent = get_object_or_404(AddedMode, pk=self.kwargs["pk"]), self.request.POST
        if "rated" in sent:
            parameters = {"mode": mode.key, "is_rated": sent["rated"] == "yes"}
            return redirect(start_job("rate_mode", self.actor, parameters, preview=True))
        if "balanced" in sent:
            set_balanced(self.actor, mode, sent["balanced"] == "yes")
        if "delete" in sent:
            delete_mode(self.actor, mode)
            messages.success(self.request, f"{mode} is deleted.")
        return redirect(self.fallback)
