from functools import cached_property
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.queue import start_job
from elefrac_admin.web.editing import EditPage
from elefrac_admin.web.pages import Action, Page
from matchmaking.lab.advice import current_advice
from matchmaking.lab.forms import RuleSetForm
from matchmaking.lab.parameter_groups import grouped_settings
from matchmaking.lab.rule_sets import copy_rule_set, delete_rule_set, edit_rule_set
from ratings.models import Generation, RuleSet

RUNS_SHOWN = 8


def _previously_live(live: RuleSet) -> RuleSet | None:
    earlier = RuleSet.objects.filter(went_live_at__isnull=False, was_undone=False).exclude(pk=live.pk)
    return earlier.order_by("went_live_at").last()


class Lab(Page):
    template_name = "lab/lab.html"

    def content(self) -> dict[str, Any]:
        live = Generation.live().rule_set
        runs = Job.objects.filter(kind__in=["compare_rule_sets", "fit_rule_set", "promote"])
        return {
            "live": live,
            "advice": current_advice(Generation.live()),
            "previous": _previously_live(live),
            "rule_sets": RuleSet.objects.order_by("pk"),
            "runs": runs.order_by("-pk")[:RUNS_SHOWN],
        }


class RuleSetPage(Page):
    template_name = "lab/rule_set.html"

    def content(self) -> dict[str, Any]:
        rule_set, live = get_object_or_404(RuleSet, pk=self.kwargs["pk"]), Generation.live().rule_set
        groups, comparable = grouped_settings(rule_set), live if live.model == rule_set.model else rule_set
        live_values = {s.key: s.value for group in grouped_settings(comparable).values() for s in group}
        rows = {title: [(s, live_values.get(s.key, 0.0)) for s in own] for title, own in groups.items()}
        changed = [(s, value) for own in rows.values() for s, value in own if s.value != value]
        first = {"What differs from the live rules": changed} if changed else {}
        return {"rule_set": rule_set, "live": live, "groups": first | rows}


class EditRuleSet(EditPage):
    lock = "ratings"
    template_name = "lab/edit.html"
    form_class = RuleSetForm

    @cached_property
    def rule_set(self) -> RuleSet:
        return get_object_or_404(RuleSet, pk=self.kwargs["pk"])

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"rule_set": self.rule_set}

    def submit(self, form: RuleSetForm) -> HttpResponse:
        edit_rule_set(self.actor, self.rule_set, form.cleaned_data["name"], form.rules(), form.balance())
        messages.success(self.request, "Saved. Live ratings are untouched.")
        return redirect(self.rule_set)


class RuleSetAction(Action):
    fallback = "lab:lab"

    def perform(self) -> HttpResponse:
        rule_set = get_object_or_404(RuleSet, pk=self.kwargs["pk"])
        chosen = {"rule_set": rule_set.pk}
        match self.request.POST.get("action"):
            case "copy":
                return redirect("lab:edit", copy_rule_set(self.actor, rule_set).pk)
            case "compare":
                compared = {"rule_sets": [rule_set.pk], "ignore_cutover": True}
                return redirect(start_job("compare_rule_sets", self.actor, compared))
            case "fit":
                return redirect(start_job("fit_rule_set", self.actor, chosen))
            case "promote":
                reason = f"Switch to {rule_set}"
                return redirect(start_job("promote", self.actor, chosen, reason=reason, preview=True))
            case "delete":
                delete_rule_set(self.actor, rule_set)
                messages.success(self.request, f"{rule_set} is deleted.")
                return redirect("lab:lab")
            case "go-back" if rule_set == _previously_live(Generation.live().rule_set):
                back = chosen | {"going_back": True}
                return redirect(start_job("promote", self.actor, back, reason=f"Go back to {rule_set}"))
        raise Refusal("That cannot be done with this rule set now.")
