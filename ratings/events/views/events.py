"""Listing, entering, editing and deleting events."""

from functools import cached_property
from typing import Any

from django.contrib import messages
from django.db.models import Count, IntegerField, QuerySet
from django.db.models.functions import Coalesce
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from elefrac_admin.db.locks import read_snapshot
from elefrac_admin.web.lists import ListPage
from elefrac_admin.web.pages import Action, FormPage
from ratings.events import editing
from ratings.events.forms import EventForm
from ratings.events.storage import results_of
from ratings.events.tables import EventFilter, EventTable
from ratings.models import Event, EventVersion


class EventList(ListPage):
    template_name = "events/list.html"
    table_class = EventTable
    filterset_class = EventFilter
    export_name = "events"

    def rows(self) -> QuerySet[Event]:
        entries = Count("results")
        return Event.objects.annotate(
            entries=entries, size=Coalesce("players", entries, output_field=IntegerField())
        )


class EnterEvent(FormPage):
    template_name = "events/event_form.html"
    form_class = EventForm
    extra_context = {"title": "Enter an event"}

    def get_initial(self) -> dict[str, Any]:
        return {"results": editing.as_table([])}

    def save(self, form: EventForm) -> editing.Saved:
        return editing.enter_event(self.actor, form.typed(), self.answered)

    def submit(self, form: EventForm) -> HttpResponse:
        event, notes = self.save(form)
        messages.success(self.request, " ".join([f"{event} is saved.", *notes]))
        return redirect(event)


class EditEvent(EnterEvent):
    extra_context = {"title": "Edit an event"}

    @cached_property
    def event(self) -> Event:
        return get_object_or_404(Event, pk=self.kwargs["pk"])

    @cached_property
    def version(self) -> EventVersion | None:
        """An earlier state to start from."""
        key = self.request.GET.get("version")
        if key is None:
            return None
        for version in self.event.versions.all():
            if str(version.pk) == key:
                return version
        raise Http404

    def get_initial(self) -> dict[str, Any]:
        with read_snapshot():
            shown = self.version or self.event
            return {
                "name": shown.name,
                "date": shown.date,
                "players": shown.players,
                "results": editing.as_table(results_of(shown)),
                "versions_seen": self.event.versions.count(),
            }

    def save(self, form: EventForm) -> editing.Saved:
        seen = form.cleaned_data["versions_seen"] or 0
        return editing.edit_event(self.actor, self.event, form.typed(), seen, self.answered)


class DeleteEvent(Action):
    def perform(self) -> HttpResponse:
        event = get_object_or_404(Event, pk=self.kwargs["pk"])
        editing.delete_event(self.actor, event)
        return redirect(event)


class RestoreEvent(Action):
    fallback = "events:list"

    def perform(self) -> HttpResponse:
        event = get_object_or_404(Event, pk=self.kwargs["pk"])
        editing.restore_event(self.actor, event)
        messages.success(self.request, f"{event} counts again.")
        return redirect(event)
