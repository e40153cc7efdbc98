from typing import Any

from elefrac_admin.web.forms import DayRangeForm
from elefrac_admin.web.pages import Page
from ratings.core.drift import ACTIVE_FOR
from ratings.ledger import charts, trends
from ratings.models import Generation

# Below this, one player joining or leaving moves the mean by several points.
FEW_PLAYERS = 30


class DriftPage(Page):
    template_name = "ledger/drift.html"

    def content(self) -> dict[str, Any]:
        live, form = Generation.live(), DayRangeForm(self.request.GET)
        latest = trends.last_rated_day(live)
        presets = form.presets(latest) if latest else []
        page = {"filter_form": form, "presets": presets, "latest": latest, "active_days": ACTIVE_FOR.days}
        page["has_undated"] = trends.has_undated_ratings(live)
        if not form.is_valid():
            return page
        drift = trends.drift_between(live, form.cleaned_data["since"], form.cleaned_data["until"])
        if not drift:
            return page

        days, first, last = drift.days, drift.days[0], drift.days[-1]
        risers, fallers, cut_at = trends.biggest_movers(live, first.day, last.day)
        return page | {
            "first": first,
            "last": last,
            "mean_change": drift.change,
            "few_players": min(first.players, last.players) < FEW_PLAYERS,
            "drift_chart": charts.drift_chart(days, live.rules.centre),
            "rd_chart": charts.rd_chart(days),
            "provisional_chart": charts.provisional_chart(days),
            "active_chart": charts.active_chart(days),
            "movers": {"Biggest risers": risers, "Biggest fallers": fallers},
            "movers_since": cut_at,
        }
