"""The questions that Import ratings asks between an upload and its preview."""

from functools import cached_property
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.queue import start_job
from elefrac_admin.web.pages import Action, FormPage
from matchmaking.corrections.carried_ratings import Meaning
from matchmaking.corrections.forms.ratings import RatingsMappingForm


class RatingsMapping(FormPage):
    template_name = "corrections/ratings_mapping.html"
    form_class = RatingsMappingForm

    @cached_property
    def survey(self) -> Job:
        return get_object_or_404(
            Job, pk=self.kwargs["pk"], kind="survey_ratings", status=Job.Status.SUCCEEDED
        )

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"titles": self.survey.report["details"]["titles"]}

    def submit(self, form: RatingsMappingForm) -> HttpResponse:
        asked, reason, token = self.survey.parameters, self.survey.reason, form.cleaned_data["token"]
        parameters = asked | {"source": asked["source"] | {"columns": form.pairs()}}
        return redirect(
            start_job("import_ratings", self.actor, parameters, reason=reason, preview=True, token=token)
        )


class AnswerMeaning(Action):
    """Previews the same file again, now that it is known what its ratings stand for."""

    fallback = "imports:list"

    def perform(self) -> HttpResponse:
        job = get_object_or_404(Job, pk=self.kwargs["pk"], kind="import_ratings")
        meaning = self.request.POST.get("meaning")
        if meaning not in list(Meaning):
            raise Refusal("Say whether the ratings include the matches that are stored.")
        parameters = {name: value for name, value in job.parameters.items() if name != "basis"}
        parameters["meaning"] = meaning
        return redirect(start_job(job.kind, self.actor, parameters, reason=job.reason, preview=True))
