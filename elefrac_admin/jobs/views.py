from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect
from more_itertools import map_reduce

from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.filters import JobFilter
from elefrac_admin.jobs.forms import JobForm
from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.queue import applied_from, apply_preview, start_job
from elefrac_admin.jobs.registry import KINDS, JobKind
from elefrac_admin.jobs.tables import JobTable
from elefrac_admin.tablefile.encodings import ENCODINGS, Sample
from elefrac_admin.tablefile.forms import UploadForm
from elefrac_admin.tablefile.source import Source
from elefrac_admin.tablefile.uploads import encoding_samples
from elefrac_admin.tablefile.writing import csv_lines
from elefrac_admin.web.lists import ListPage, csv_download
from elefrac_admin.web.pages import Action, FormPage, Page, StaffView


class JobList(ListPage):
    template_name = "jobs/list.html"
    table_class = JobTable
    filterset_class = JobFilter

    def rows(self) -> QuerySet[Job]:
        return Job.objects.select_related("user")

    def content(self) -> dict[str, Any]:
        startable = sorted((kind for kind in KINDS.values() if kind.form), key=lambda kind: kind.title)
        return super().content() | {
            "groups": sorted(map_reduce(startable, _group_of).items()),
            "busy": Job.objects.filter(status__in=[Job.Status.QUEUED, Job.Status.RUNNING]).exists(),
        }


def _group_of(kind: JobKind) -> str:
    if kind.form and issubclass(kind.form, UploadForm):
        return "Import a file"
    return "Upkeep that runs every night" if kind.nightly else "Rework or check history"


class JobPage(Page):
    template_name = "jobs/job.html"

    def get(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        job = get_object_or_404(Job, pk=kwargs["pk"])
        if job.fresh_preview:
            address = job.fresh_preview.get_absolute_url()
        elif job.definition.next_page and job.status == Job.Status.SUCCEEDED and self.user.is_admin:
            address = reverse(job.definition.next_page, args=[job.pk])
        else:
            return super().get(request, *args, **kwargs)
        return HttpResponseClientRedirect(address) if "HX-Request" in request.headers else redirect(address)

    def content(self) -> dict[str, Any]:
        job = get_object_or_404(Job.objects.select_related("user"), pk=self.kwargs["pk"])
        return {
            "job": job,
            "applied": applied_from(job),
            "replaces_stale": job.stale_jobs.exists(),
            "source": Source(**job.parameters["source"]) if "source" in job.parameters else None,
            "encodings": _encodings_for(job) if self.user.is_admin else [],
        }


def _encodings_for(job: Job) -> list[Sample]:
    """The menu is offered when an upload is refused for its encoding, and until a chosen one is applied."""
    source = job.parameters.get("source", {})
    is_open = job.is_finished and (job.error or (job.is_preview and not applied_from(job)))
    if is_open and source.get("upload") and (source.get("fallback_encoding") or "--encoding" in job.error):
        return encoding_samples(Source(**source))
    return []


class ChooseEncoding(Action):
    """Reads an upload again, in the encoding whose sample looked right."""

    fallback = "jobs:list"

    def perform(self) -> HttpResponse:
        job = get_object_or_404(Job, pk=self.kwargs["pk"], parameters__source__has_key="upload")
        encoding = self.request.POST.get("encoding")
        if encoding not in ENCODINGS or not job.parameters["source"]["upload"]:
            raise Refusal("Choose one of the encodings.")
        source = job.parameters["source"] | {"encoding": "utf-8", "fallback_encoding": encoding}
        kind, parameters, form = job.kind, job.parameters | {"source": source}, job.definition.form
        parameters.pop("basis", None)
        if form and issubclass(form, UploadForm):
            kind, parameters = form.first_job(kind, parameters)
        return redirect(
            start_job(kind, self.actor, parameters, reason=job.reason, preview=KINDS[kind].has_preview)
        )


class StartJob(FormPage):
    template_name = "jobs/start.html"

    @cached_property
    def kind(self) -> JobKind:
        return _startable(self.kwargs["kind"])

    def get_form_class(self) -> Any:
        return self.kind.form

    def submit(self, form: JobForm) -> HttpResponse:
        kind, parameters = form.job_for(self.kind.name)
        job = start_job(
            kind,
            self.actor,
            parameters,
            reason=form.cleaned_data["reason"],
            preview=KINDS[kind].has_preview,
            token=form.cleaned_data["token"],
        )
        return redirect(job)


class ApplyPreview(Action):
    fallback = "jobs:list"

    def perform(self) -> HttpResponse:
        return redirect(apply_preview(get_object_or_404(Job, pk=self.kwargs["pk"]), self.actor))


class BlankFile(StaffView):
    def get(self, request: HttpRequest, kind: str) -> HttpResponseBase:
        form = _startable(kind).form
        if not (form and issubclass(form, UploadForm) and form.layout):
            raise Http404
        header = [column.name for column in form.layout.columns]
        return csv_download(f"{form.layout.name}.csv", csv_lines([header]))


def _startable(name: str) -> JobKind:
    if name not in KINDS or KINDS[name].form is None:
        raise Http404
    return KINDS[name]
