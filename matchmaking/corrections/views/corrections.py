from functools import cached_property
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from elefrac_admin.audit.models import AuditEntry
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.queue import start_job
from elefrac_admin.staff.roles import Role
from elefrac_admin.web.editing import EditPage
from elefrac_admin.web.lists import ListPage
from elefrac_admin.web.pages import Action, Page
from matchmaking.corrections import deciding
from matchmaking.corrections.describing import edit_rows
from matchmaking.corrections.forms.corrections import FORMS, CorrectionForm, DecisionForm
from matchmaking.corrections.preview import Effect
from matchmaking.corrections.tables import CorrectionFilter, CorrectionTable
from matchmaking.erasure.mentions import mentions_for_page
from matchmaking.models import Case, Lobby, MatchToCheck, ReceivedResult
from ratings.models import Correction, Generation, Match, MatchImport, Player


class CorrectionList(ListPage):
    template_name = "corrections/list.html"
    table_class = CorrectionTable
    filterset_class = CorrectionFilter

    def rows(self) -> QuerySet[Correction]:
        return Correction.objects.select_related("player", "proposed_by", "match_import")


class Propose(EditPage):
    role_to_view = role_to_change = Role.MODERATOR
    template_name = "corrections/propose.html"
    about: type[Match | Player | MatchImport] = Match

    @cached_property
    def subject(self) -> Any:
        return get_object_or_404(self.about, pk=self.kwargs["pk"])

    def get_form_class(self) -> Any:
        if form := FORMS[self.about].get(self.kwargs["kind"]):
            return form
        raise Http404

    def get_initial(self) -> dict[str, Any]:
        return {"keep": "other"} if self.request.GET.get("keep") == "other" else {}

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"subject": self.subject}

    def submit(self, form: CorrectionForm) -> HttpResponse:
        key = self.request.GET.get("case", "")
        case = Case.objects.filter(pk=int(key)).first() if key.isdecimal() else None
        return redirect(deciding.propose(self.actor, form.correction(), case))


class ProposeRework(Action):
    """The match is found by its id, because it may be hidden."""

    role_to_view = role_to_change = Role.MODERATOR
    fallback = "inbox:to-check"

    def perform(self) -> HttpResponse:
        listed = MatchToCheck.objects.filter(pk=self.kwargs["pk"]).first()
        if listed is None:
            raise Refusal("That match is no longer on the list. Look again.")
        return redirect(deciding.propose_rework(self.actor, listed.match_id))


class TakeBack(Action):
    role_to_view = role_to_change = Role.MODERATOR

    def perform(self) -> HttpResponse:
        result = get_object_or_404(ReceivedResult, pk=self.kwargs["pk"])
        lobby = Lobby.objects.filter(external_id=result.claimed_id).first()
        self.fallback = reverse("play:game", args=[lobby.pk]) if lobby else "play:past"
        deciding.take_back(self.actor, result)
        messages.success(self.request, "The result is taken back, and no longer counts.")
        return redirect(self.fallback)


class CorrectionPage(Page):
    template_name = "corrections/correction.html"

    def content(self) -> dict[str, Any]:
        correction = get_object_or_404(Correction, pk=self.kwargs["pk"])
        preview = Effect.from_json(correction.preview) if correction.preview else None
        effect = Effect.from_json(correction.effect) if correction.effect else None
        shown = preview or effect
        mentions = mentions_for_page(correction, preview.mentions) if preview and preview.mentions else []
        job = None if preview else deciding.preview_job(correction)
        history = AuditEntry.objects.filter(subject_type="ratings.correction", subject_id=correction.pk)
        return {
            "correction": correction,
            "match": Match.objects.filter(external_id=correction.match_id).first(),
            "cases": Case.objects.filter(corrections=correction),
            "edits": edit_rows(correction),
            "preview": preview,
            "mentions": mentions,
            "job": job,
            "previewing": job and not job.is_finished,
            "replay_pending": Generation.live().stale_marks.exists(),
            "effect": effect,
            "history": history.select_related("user").order_by("pk"),
            "changed_matches": Match.objects.filter(pk__in=shown.first_matches) if shown else [],
        }


class Decide(Action):
    """Moderators may refresh a preview, ask for an undo, and withdraw their own proposal."""

    role_to_view = role_to_change = Role.MODERATOR

    def perform(self) -> HttpResponse:
        correction = get_object_or_404(Correction, pk=self.kwargs["pk"])
        form = DecisionForm(self.request.POST)
        self.fallback = correction.get_absolute_url()
        if not form.is_valid():
            raise Refusal("A reason is plain text, of at most 4,000 characters.")
        action, digest, seen = (form.cleaned_data[name] for name in ("action", "digest", "amounts"))
        own = action == "reject" and correction.proposed_by == self.user
        if not (self.user.is_admin or own or action in ("preview", "ask")):
            raise PermissionDenied("This takes the admin role.")

        if action == "apply":
            sent = self.request.POST
            spared = set(sent.getlist("mention")) - set(sent.getlist("erase")) if "mention" in sent else None
            self._tell("applied", deciding.apply(self.actor, correction, digest, spared, seen))
        elif action == "undo":
            self._tell(
                "undone", deciding.undo(self.actor, correction, digest, form.cleaned_data["reason"], seen)
            )
        elif action == "ask":
            deciding.ask_for_undo(self.actor, correction, form.cleaned_data["reason"])
        elif action == "decline":
            deciding.decline_undo(self.actor, correction)
        elif action == "reject":
            deciding.reject(self.actor, correction)
        elif correction.state == Correction.State.PROPOSED or correction.can_be_undone:
            deciding.refresh_preview(correction)
        return redirect(correction)

    def _tell(self, outcome: str, why_it_differs: str) -> None:
        level = messages.WARNING if why_it_differs else messages.SUCCESS
        messages.add_message(self.request, level, f"The correction is {outcome}. {why_it_differs}".strip())


class ReadAgain(Action):
    """Previews an import's sheet as a new reading of its stored rows."""

    fallback = "imports:list"

    def perform(self) -> HttpResponse:
        job = get_object_or_404(Job, pk=self.kwargs["pk"], kind="import_matches")
        parameters = {"source": job.parameters["source"]}
        return redirect(start_job("read_again", self.actor, parameters, reason=job.reason, preview=True))
