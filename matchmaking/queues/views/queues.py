from functools import cached_property
from typing import Any

from django.contrib import messages
from django.db.models import Count, QuerySet
from django.db.models.functions import Coalesce
from django.forms import model_to_dict
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from elefrac_admin.db.sorting import Caseless
from elefrac_admin.staff.roles import Role
from elefrac_admin.web.editing import EditPage
from elefrac_admin.web.lists import ListPage
from elefrac_admin.web.pages import FormPage, Page
from matchmaking.models import Guild, Pickup, Queue
from matchmaking.queues import editing
from matchmaking.queues.forms import AddForm, NewQueueForm, QueueForm
from matchmaking.queues.standing import State, open_pickup, standing_of
from matchmaking.queues.tables import PickupFilter, PickupTable, listed_pickups

GAMES_SHOWN = 5


class QueueList(ListPage):
    template_name = "queues/list.html"
    table_class = PickupTable
    filterset_class = PickupFilter
    slow_filters, slow_sorts = ("state",), ("queue",)
    most_tried = 2500  # A game's state takes three lookups.

    def rows(self) -> QuerySet[Pickup]:
        return listed_pickups()

    def content(self) -> dict[str, Any]:
        filling = Pickup.objects.filter(state=State.OPEN).values_list("queue")
        counts = dict(
            filling.annotate(
                people=Count(Coalesce("sign_ups__player__merged_into", "sign_ups__player"), distinct=True)
            )
        )
        queues = Queue.objects.order_by("is_closed", Caseless("name"))
        checking = {key for (key,) in filling.exclude(ready_by=None)}
        tiles = [
            (queue, *_seated_and_waiting(queue, counts.get(queue.pk, 0)), queue.pk in checking)
            for queue in queues
        ]
        return super().content() | {"queues": tiles}


def _seated_and_waiting(queue: Queue, people: int) -> tuple[int, int]:
    return min(people, queue.seats), max(people - queue.seats, 0)


class QueuePage(Page):
    template_name = "queues/queue.html"

    def content(self) -> dict[str, Any]:
        queue = get_object_or_404(Queue, pk=self.kwargs["pk"])
        filling = open_pickup(queue)
        rolled = queue.pickups.exclude(lobby=None).select_related("lobby").order_by("-pk")[:GAMES_SHOWN]
        return {
            "queue": queue,
            "standing": filling and standing_of(filling),
            "rolled": list(map(standing_of, rolled)),
            "channel": Guild.name_of_channel(queue.channel_id),
            "form": AddForm(),
        }


class NewQueue(FormPage):
    role_to_view = role_to_change = Role.MODERATOR
    form_class = NewQueueForm
    extra_context = {"title": "Add a queue", "submit": "Add"}

    def get_initial(self) -> dict[str, Any]:
        return model_to_dict(Queue())

    def submit(self, form: NewQueueForm) -> HttpResponse:
        return redirect(editing.add_queue(self.actor, **form.cleaned_data))


class EditQueue(EditPage):
    role_to_view = role_to_change = Role.MODERATOR
    form_class = QueueForm
    lock = "ratings"

    @cached_property
    def queue(self) -> Queue:
        return get_object_or_404(Queue, pk=self.kwargs["pk"])

    def get_initial(self) -> dict[str, Any]:
        return model_to_dict(self.queue)

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(title=f"Settings of {self.queue}", **kwargs)

    def submit(self, form: QueueForm) -> HttpResponse:
        settings = {name: form.cleaned_data[name] for name in QueueForm.base_fields}
        editing.edit_queue(self.actor, self.queue, **settings)
        messages.success(self.request, "The settings are saved.")
        return redirect(self.queue)
