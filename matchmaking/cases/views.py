from functools import cached_property
from typing import Any

from django.contrib import messages
from django.db.models import Count, Prefetch, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from elefrac_admin.db.lookups import with_related
from elefrac_admin.errors import Refusal
from elefrac_admin.names import storable_prose
from elefrac_admin.staff.roles import Role
from elefrac_admin.web.editing import EditPage
from elefrac_admin.web.lists import ListPage
from elefrac_admin.web.pages import Action, FormPage, Page
from matchmaking.cases import handling
from matchmaking.cases.answers import answers_to
from matchmaking.cases.forms import CaseActionForm, ComplaintForm, FinderForm, StaffLinkForm
from matchmaking.cases.judging import changes_then_and_now, judge, other_cases
from matchmaking.cases.match_finder import find_matches
from matchmaking.cases.replies import replies_without_a_match
from matchmaking.cases.tables import CaseFilter, CaseTable, FoundMatchTable
from matchmaking.cases.what_if import what_if
from matchmaking.lobbies.game import game_of
from matchmaking.models import Case, Lobby, Note
from matchmaking.reviews.match import review_match
from ratings.models import Correction, Match, Player


class CaseQueue(ListPage):
    template_name = "cases/queue.html"
    table_class = CaseTable
    filterset_class = CaseFilter

    def rows(self) -> QuerySet[Case]:
        listed = Case.objects.all()
        if not self.request.GET.get("status"):
            listed = listed.filter(status=Case.Status.OPEN)
        complaints = Count("notes", filter=Q(notes__kind=Note.Kind.COMPLAINT))
        return (
            listed.annotate(complaints=complaints)
            .select_related("owner")
            .prefetch_related(Prefetch("players", with_related(Player.objects.all(), "merged_into")), "notes")
        )

    def content(self) -> dict[str, Any]:
        return super().content() | {"finder": FinderForm()}


class Finder(Page):
    template_name = "cases/find.html"

    def content(self) -> dict[str, Any]:
        form = FinderForm(self.request.GET or None)
        if not form.is_valid():
            return {"finder": form}
        name, other = form.cleaned_data["name"], form.cleaned_data["other"]
        named = Player.objects.matching(name)
        matches = find_matches(named, other, form.around())
        table = FoundMatchTable(matches, named.filter(appearances__match__in=matches))
        return {"finder": form, "table": table.for_request(self.request)}


class Complaint(FormPage):
    role_to_view = role_to_change = Role.MODERATOR
    template_name = "cases/complaint.html"
    form_class = ComplaintForm

    @cached_property
    def match(self) -> Match:
        return get_object_or_404(Match, pk=self.kwargs["pk"])

    @cached_property
    def existing(self) -> Case | None:
        return handling.case_about(self.match)

    def get_initial(self) -> dict[str, Any]:
        return {"complainant": self.request.GET.get("from")}

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"match": self.match}

    def submit(self, form: ComplaintForm) -> HttpResponse:
        return redirect(handling.file_complaint(self.actor, self.match, **form.cleaned_data))


class CasePage(Page):
    template_name = "cases/case.html"

    def content(self) -> dict[str, Any]:
        case = get_object_or_404(Case.objects.select_related("owner"), pk=self.kwargs["pk"])
        players = list(case.players.select_related("staff_account", "merged_into__staff_account"))
        match = handling.match_of(case)
        related = Q(pk__in=case.corrections.all()) | Q(match_id=str(match or case.match_id), player=None)
        notes = list(case.notes.select_related("author", "complainant", "about").order_by("pk"))
        corrections = list(Correction.objects.filter(related).order_by("pk"))
        page = {
            "case": case,
            "players": players,
            "staff_involved": {
                account for p in players for account in (p.staff_account, p.person.staff_account) if account
            },
            "notes": notes,
            "last_note": notes[-1].pk if notes else 0,
            "other_cases": other_cases(case),
            "corrections": corrections,
        }
        if match is None:
            lobby = Lobby.objects.filter(external_id=case.match_id).first()
            complaints = [note for note in notes if note.kind == Note.Kind.COMPLAINT]
            return page | {"game": lobby and game_of(lobby), "replies": replies_without_a_match(complaints)}
        review = review_match(match)
        judgement = judge(review)
        return page | {
            "match": match,
            "review": review,
            "answers": answers_to(case, notes, review, judgement, corrections),
            "judgement": judgement,
            "changes": changes_then_and_now(case, review),
            "what_if": what_if(review, self.request.GET.get("balancer", ""), self.request.GET.dict()),
        }


class CaseAction(Action):
    role_to_view = role_to_change = Role.MODERATOR

    def perform(self) -> HttpResponse:
        case, form = get_object_or_404(Case, pk=self.kwargs["pk"]), CaseActionForm(self.request.POST)
        self.fallback = case.get_absolute_url()
        if not form.is_valid():
            raise Refusal("A note is plain text, of at most 4,000 characters.")
        action, text, seen = (form.cleaned_data[name] for name in ("action", "text", "seen"))
        if action == "note":
            handling.add_note(self.actor, case, text)
        elif action in ("take", "release"):
            handling.assign(self.actor, case, self.user if action == "take" else None, seen)
        else:
            handling.set_status(self.actor, case, Case.Status(action), text, seen)
            if action != Case.Status.OPEN:
                following = handling.next_case(self.user)
                what_next = "This is the next." if following else "None is left for you."
                messages.success(self.request, f"{case} is closed. {what_next}")
                return redirect(following or "cases:queue")
        return redirect(case)


class SendReply(Action):
    role_to_view = role_to_change = Role.MODERATOR

    def perform(self) -> HttpResponse:
        case, sent = get_object_or_404(Case, pk=self.kwargs["pk"]), self.request.POST
        self.fallback = case.get_absolute_url()
        complaints = [int(key) for key in sent.getlist("to") if key.isdecimal() and len(key) < 18]
        handling.send_reply(self.actor, case, complaints, storable_prose(sent.get("text", "")))
        messages.success(self.request, "The reply is on its way.")
        return redirect(case)


class LinkStaff(EditPage):
    lock = "staff"
    form_class = StaffLinkForm

    @cached_property
    def player(self) -> Player:
        return get_object_or_404(Player, pk=self.kwargs["pk"])

    def get_initial(self) -> dict[str, Any]:
        return {"account": self.player.staff_account}

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(title=f"The staff account of {self.player}", **kwargs)

    def submit(self, form: StaffLinkForm) -> HttpResponse:
        handling.link_staff_account(self.actor, self.player, form.cleaned_data["account"])
        return redirect(self.player)
