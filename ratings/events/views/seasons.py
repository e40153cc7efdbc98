"""Defining seasons and periods, and locking a period."""

from datetime import date
from functools import cached_property
from typing import Any

from django.contrib import messages
from django.forms import model_to_dict
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from elefrac_admin.errors import Refusal
from elefrac_admin.web.editing import EditPage
from elefrac_admin.web.pages import Action, Page
from ratings.core.event_calendar import Span
from ratings.events import seasons
from ratings.events.calendar import Calendar
from ratings.events.forms import SeasonActionForm, SeasonForm, ViewpointForm
from ratings.models import Event


class SeasonList(Page):
    template_name = "events/seasons.html"

    def content(self) -> dict[str, Any]:
        calendar, days = Calendar(), list(Event.objects.counting().values_list("date", flat=True))
        listed = []
        for season in reversed(calendar.seasons(timezone.localdate())):
            periods = [(period, sum(map(period.span.holds, days))) for period in calendar.periods_of(season)]
            listed.append((season, periods))
        return {"seasons": listed}


class DefineSeason(EditPage):
    lock = "ratings"
    template_name = "events/season_form.html"
    form_class = SeasonForm

    @cached_property
    def replacing(self) -> date | None:
        asked = ViewpointForm(self.request.GET)
        if not asked.is_valid():
            raise Http404
        return asked.cleaned_data["on"]

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(title="Edit a season" if self.replacing else "Add a season", **kwargs)

    def get_initial(self) -> dict[str, Any]:
        if self.replacing is None:
            return {}
        calendar = Calendar()
        season = calendar.season_on(self.replacing)
        patches = "\n".join(str(period.first_day) for period in calendar.periods_of(season)[1:])
        return model_to_dict(season) | {"patches": patches}

    def submit(self, form: SeasonForm) -> HttpResponse:
        season = seasons.define_season(self.actor, form.plan(), self.replacing)
        messages.success(self.request, f"{season} is saved.")
        return redirect("events:seasons")


class ActOnSeason(Action):
    fallback = "events:seasons"

    def perform(self) -> HttpResponse:
        form = SeasonActionForm(self.request.POST)
        if not form.is_valid():
            raise Refusal("That request named no period or season.")
        span = Span(form.cleaned_data["first_day"], form.cleaned_data["last_day"])
        match form.cleaned_data["action"]:
            case "lock":
                seasons.lock_period(self.actor, span)
                done = "The period is locked, and its win rates are frozen."
            case "unlock":
                seasons.unlock_period(self.actor, span)
                done = "The period is unlocked, and its win rates follow its results."
            case "remove":
                seasons.remove_season(self.actor, span.first)
                done = "The season is removed. Its events count in their half-years."
        messages.success(self.request, done)
        return redirect(self.fallback)
