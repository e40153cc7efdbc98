import re
from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from elefrac_admin.audit.services import audit
from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.queue import start_job
from elefrac_admin.staff.roles import Role
from elefrac_admin.tablefile.source import Source
from elefrac_admin.tablefile.writing import csv_lines
from elefrac_admin.web.lists import ListPage, csv_download
from elefrac_admin.web.pages import Action, FormPage, StaffView
from matchmaking.core.name_lists import NONE
from matchmaking.imports.forms.mapping import MappingForm
from matchmaking.imports.tables import ImportTable
from ratings.models import MatchImport


class ImportList(ListPage):
    template_name = "imports/list.html"
    table_class = ImportTable

    def rows(self) -> QuerySet[MatchImport]:
        return MatchImport.objects.exclude(state=MatchImport.State.STAGED).select_related("job__user")


class MappingPage(FormPage):
    template_name = "imports/mapping.html"
    form_class = MappingForm

    @cached_property
    def survey(self) -> Job:
        return get_object_or_404(Job, pk=self.kwargs["pk"], kind="survey_file", status=Job.Status.SUCCEEDED)

    def get_form_kwargs(self) -> dict[str, Any]:
        source = Source(**self.survey.parameters["source"])
        return super().get_form_kwargs() | {"source": source, "survey": self.survey.report["details"]}

    def submit(self, form: MappingForm) -> HttpResponse:
        reason, token = self.survey.reason, form.cleaned_data["token"]
        job = start_job(
            "import_matches", self.actor, form.parameters(), reason=reason, preview=True, token=token
        )
        return redirect(job)


class TryAnotherWay(Action):
    """Reads an import's file again, with the answer to its refusal or to map it afresh."""

    fallback = "imports:list"
    ANSWERS: dict[str, dict[str, Any]] = {
        "skip": {"skip_bad": True},
        "in-order": {"in_order": True},
        "as-read": {"as_read": True},
        "one-name": {"names_between": NONE},
    }

    def perform(self) -> HttpResponse:
        job = get_object_or_404(Job, pk=self.kwargs["pk"], kind="import_matches")
        source, action = job.parameters["source"], self.request.POST.get("action", "")
        answer = self.ANSWERS.get(action)
        if action == "several-names" and (asked := re.search(r"--names-between '(.+)'", job.error)):
            answer = {"names_between": asked[1]}
        if answer:
            parameters = {"source": source | answer}
            return redirect(start_job(job.kind, self.actor, parameters, reason=job.reason, preview=True))
        return redirect(start_job("survey_file", self.actor, {"source": source}, reason=job.reason))


class RowsLeftOut(StaffView):
    role_to_view = Role.ADMIN

    def get(self, request: HttpRequest, pk: int) -> HttpResponseBase:
        job = get_object_or_404(Job, pk=pk, kind__in=("import_matches", "read_again"))
        rows = job.report.get("details", {}).get("left_out")
        if not rows:
            raise Http404
        audit(self.actor, "Exported a list", job, "The rows that were left out")
        return csv_download("left-out.csv", csv_lines(rows))
