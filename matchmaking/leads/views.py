from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from elefrac_admin.jobs.models import Job
from elefrac_admin.staff.roles import Role
from elefrac_admin.web.lists import ListPage
from elefrac_admin.web.pages import Action
from matchmaking.leads import handling
from matchmaking.leads.tables import LeadFilter, LeadTable
from matchmaking.models import Lead


class LeadList(ListPage):
    template_name = "leads/list.html"
    table_class = LeadTable
    filterset_class = LeadFilter

    def rows(self) -> QuerySet[Lead]:
        listed = Lead.objects.select_related("player", "partner", "case")
        return listed if self.request.GET.get("state") else listed.filter(state=Lead.State.OPEN)

    def content(self) -> dict[str, Any]:
        searches = Job.objects.filter(kind="find_leads", status=Job.Status.SUCCEEDED)
        return super().content() | {"last_search": searches.order_by("finished_at").last()}


class LeadAction(Action):
    role_to_view = role_to_change = Role.MODERATOR
    fallback = "leads:list"

    def perform(self) -> HttpResponse:
        lead, action = get_object_or_404(Lead, pk=self.kwargs["pk"]), self.request.POST.get("action")
        if action == "case":
            return redirect(handling.open_case_from(self.actor, lead))
        if action in ("dismiss", "restore"):
            handling.set_dismissed(self.actor, lead, dismissed=action == "dismiss")
        return redirect(self.fallback)
