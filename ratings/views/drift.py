from datetime import date
from typing import Any

from django.db.models import Max

from elefrac_admin.web.forms import DayRangeForm
from elefrac_admin.web.pages import Page
from ratings.charts import drift as charts
from ratings.core.drift import ACTIVE_FOR
from ratings.models import DailySnapshot, Generation
from ratings.services import trends

# Below this, one player joining or leaving moves the mean by several points.
FEW_PLAYERS = 30


class DriftPage(Page):
    template_name = "ratings/drift.html"

    def content(self) -> dict[str, Any]:
        live, form = Generation.live(), DayRangeForm(self.request.GET)
        latest = DailySnapshot.objects.filter(generation=live).aggregate(day=Max("day"))["day"]
        presets = form.presets(latest) if latest else []
        page = {"filter_form": form, "presets": presets, "latest": latest, "active_days": ACTIVE_FOR.days}
        if not form.is_valid():
            return page
        days = trends.snapshots(
            live, form.cleaned_data["since"] or date.min, form.cleaned_data["until"] or date.max
        )
        if not days:
            return page

        first, last = days[0], days[-1]
        risers, fallers, cut_at = trends.biggest_movers(live, first.day, last.day)
        return page | {
            "first": first,
            "last": last,
            "mean_change": last.mean_rating - first.mean_rating,
            "few_players": min(first.players, last.players) < FEW_PLAYERS,
            "drift_chart": charts.drift_chart(days, live.rules.centre),
            "rd_chart": charts.rd_chart(days),
            "provisional_chart": charts.provisional_chart(days),
            "active_chart": charts.active_chart(days),
            "movers": {"Biggest risers": risers, "Biggest fallers": fallers},
            "movers_since": cut_at,
        }
