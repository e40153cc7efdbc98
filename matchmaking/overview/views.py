from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone

from elefrac_admin.db.fields import MAX_TEXT_LENGTH
from elefrac_admin.db.searching import with_id_like
from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.vitals import OVERDUE_AFTER
from elefrac_admin.web.pages import Action, Page
from matchmaking.alerts.warnings import current_alerts
from matchmaking.alerts.webhook import current_trouble
from matchmaking.discord import connecting
from matchmaking.health.analysis import latest_analysis
from matchmaking.inbox.delivery import measure_delivery
from matchmaking.lab.advice import current_advice
from matchmaking.models import Case
from matchmaking.overview.activity import measure_activity
from matchmaking.overview.charts import activity_chart, distribution_chart
from matchmaking.overview.checklist import dismiss_checklist, open_checklist
from matchmaking.reviews.match_list import listed_matches
from matchmaking.reviews.tables import MatchTable
from matchmaking.sources.checking import count_matches_to_check
from ratings.ledger import trends
from ratings.ledger.charts import drift_chart
from ratings.models import Correction, Generation, Player, PlayerRating
from ratings.players.tables import PlayerTable


class Overview(Page):
    template_name = "overview/overview.html"

    def content(self) -> dict[str, Any]:
        live = Generation.live()
        activity, drift = measure_activity(live), trends.drift_between(live)
        nightly = Job.objects.filter(kind="inflate_rd").order_by("created_at").last()
        return {
            "generation": live,
            "activity": activity,
            "activity_chart": activity_chart(activity.weeks),
            "distribution_chart": distribution_chart(activity.distribution),
            "drift_chart": drift_chart(drift.days, live.rules.centre) if drift else None,
            "latest": drift.days[-1] if drift else None,
            "delivery": measure_delivery(),
            "health_warnings": analysis.warnings if (analysis := latest_analysis()) else [],
            "advice": current_advice(live),
            "alerts": current_alerts(),
            "to_check": count_matches_to_check(),
            "webhook_trouble": current_trouble(),
            "discord_troubles": [trouble for trouble in connecting.troubles() if trouble.has_stopped],
            "open_cases": Case.objects.filter(status=Case.Status.OPEN).count(),
            "proposed": Correction.objects.waiting().count(),
            "checklist": open_checklist() if self.user.is_admin else None,
            "nightly": nightly,
            "nightly_overdue": nightly and timezone.now() - nightly.created_at > OVERDUE_AFTER,
        }


class DismissChecklist(Action):
    def perform(self) -> HttpResponse:
        dismiss_checklist(self.actor)
        return redirect("overview")


RESULTS_SHOWN = 10


class SearchForm(forms.Form):
    q = forms.CharField(max_length=MAX_TEXT_LENGTH)


class Search(Page):
    template_name = "overview/search.html"

    def content(self) -> dict[str, Any]:
        form = SearchForm(self.request.GET)
        if not form.is_valid():
            return {}
        text, live = form.cleaned_data["q"], Generation.live()
        ratings = PlayerRating.objects.filter(generation=live, player__in=Player.objects.matching(text))
        players = PlayerTable(ratings.select_related("player"), prefix="p-")
        matches = MatchTable(with_id_like(listed_matches(live), text, "external_id"), prefix="m-")
        return {
            "query": text,
            "players": players.for_request(self.request, RESULTS_SHOWN),
            "matches": matches.for_request(self.request, RESULTS_SHOWN),
        }
