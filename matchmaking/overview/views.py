from typing import Any

from django.utils import timezone

from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.vitals import OVERDUE_AFTER
from elefrac_admin.staff.models import User
from elefrac_admin.web.pages import Page
from matchmaking.charts.overview import activity_chart
from matchmaking.models import ApiKey, Case
from matchmaking.services.health.activity import measure_activity
from matchmaking.services.health.advice import current_advice
from matchmaking.services.health.analysis import latest_analysis
from matchmaking.services.servers.delivery import current_alerts, measure_delivery
from matchmaking.services.servers.webhook import current_trouble
from matchmaking.services.sources.checking import matches_to_check
from ratings.charts.drift import drift_chart
from ratings.charts.players import distribution_chart
from ratings.models import Correction, Generation
from ratings.services.ledger import trends


class Overview(Page):
    template_name = "matchmaking/overview.html"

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
            "to_check": matches_to_check().count(),
            "webhook_trouble": current_trouble(),
            "open_cases": Case.objects.filter(status=Case.Status.OPEN).count(),
            "proposed": Correction.objects.waiting().count(),
            "has_server": ApiKey.objects.exists,
            "has_colleagues": User.objects.exclude(pk=self.user.pk).exists,
            "nightly": nightly,
            "nightly_overdue": nightly and timezone.now() - nightly.created_at > OVERDUE_AFTER,
        }
