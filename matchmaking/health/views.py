from collections.abc import Callable
from datetime import date
from math import fsum
from typing import Any

from django.db.models import Max, QuerySet, Sum
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from more_itertools import map_reduce

from elefrac_admin import wording
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.queue import start_job
from elefrac_admin.web.pages import Action, Page
from matchmaking.core.advantages import Advantages
from matchmaking.core.advice import COIN_FLIPS
from matchmaking.core.health import fairness
from matchmaking.core.health.backtest import GapFigures, backtest, gap_figures, score
from matchmaking.core.health.cells import ALL_MODES
from matchmaking.core.health.drift_parts import Day, daily_parts, rounded_to_add_up
from matchmaking.core.health.sum_tables import SumTable, add_up
from matchmaking.core.health.trials import WORST_KEPT, LobbyGaps, TrialSums, worst_of
from matchmaking.health import charts
from matchmaking.health.advantages import left_out, statements
from matchmaking.health.analysis import latest_analysis
from matchmaking.health.backend import about_the_backend, stored_findings
from matchmaking.health.forms import HealthForm
from matchmaking.lab.advice import current_advice, dismiss
from matchmaking.lab.credits import credits_on_offer, draft_with_credits, in_words
from matchmaking.lobbies.storage import balance_rules
from matchmaking.models import Analysis, HealthCell
from ratings.core import scoring
from ratings.core.days import DAY, FIRST_DATED_DAY
from ratings.core.drift_sources import Source
from ratings.core.scoring import ENOUGH
from ratings.ledger import trends
from ratings.ledger.generations import current_basis
from ratings.models import Generation, Match

DAYS_LATELY = 30


class HealthPage(Page):
    """Adds up the latest analysis's cells for one mode, or for all, and a range of UTC days."""

    needs_matches = True

    def figures(self, analysis: Analysis, cells: QuerySet[HealthCell]) -> dict[str, Any]:
        raise NotImplementedError

    def content(self) -> dict[str, Any]:
        form = HealthForm(self.request.GET)
        if not Generation.live().rated_from:
            del form.fields["ignore_cutover"]
        if not self.needs_matches:
            del form.fields["maker"]
        valid, self.asked = form.is_valid(), form.cleaned_data
        analysis = latest_analysis(ignoring_cutover=self.asked.get("ignore_cutover", False))
        page: dict[str, Any] = {"filter_form": form, "analysis": analysis, "enough": ENOUGH}
        page |= {"advice": current_advice(Generation.live()), "coin_flips": COIN_FLIPS}
        if not analysis:
            return page
        dated = analysis.cells.filter(mode=ALL_MODES, day__gte=FIRST_DATED_DAY)
        self.latest = dated.aggregate(day=Max("day"))["day"]
        page["presets"] = form.presets(self.latest) if self.latest else []
        if not valid:
            return page
        self.since, self.until = self.asked["since"] or date.min, self.asked["until"] or date.max
        if self.asked["since"] or self.asked["until"]:
            self.since = max(self.since, FIRST_DATED_DAY)
        self.mode, self.maker = self.asked["mode"] or ALL_MODES, self.asked.get("maker", "")
        cells = analysis.cells_between(self.since, self.until, self.mode, self.maker)
        page |= cells.aggregate(sample=Sum("matches", default=0))
        page |= cells.filter(day__lt=FIRST_DATED_DAY).aggregate(undated=Sum("matches", default=0))
        page["behind"] = analysis.basis != current_basis()
        page["has_figures"] = bool(page["sample"] if self.needs_matches else analysis.matches)
        return page | self.figures(analysis, cells) if page["has_figures"] else page


class BackendPage(Page):
    template_name = "health/backend.html"

    def content(self) -> dict[str, Any]:
        return about_the_backend()


class DismissAdvice(Action):
    def perform(self) -> HttpResponse:
        dismiss(self.actor, self.kwargs["pk"])
        return redirect("overview")


class PreviewCredits(Action):
    fallback = "health:backtest"

    def perform(self) -> HttpResponse:
        advantages = _stored_advantages()
        if not advantages:
            raise Refusal("The advantages have yet to be worked out. Look again in a minute.")
        draft = draft_with_credits(advantages)
        reason = f"Switch to {draft}"
        return redirect(start_job("promote", self.actor, {"rule_set": draft.pk}, reason=reason, preview=True))


def _stored_advantages() -> Advantages | None:
    """A cutover only decides which matches are rated. The earlier ones still show what wins games."""
    analysis = latest_analysis(ignoring_cutover=True) or latest_analysis()
    if analysis and analysis.matches and analysis.advantages:
        return Advantages.from_json(analysis.advantages)
    return None


def _about_advantages(advantages: Advantages) -> dict[str, Any]:
    live, said = Generation.live().rule_set, statements(advantages)
    present, offered = balance_rules(live).credits, credits_on_offer(live, advantages)
    priced = {statement.label: statement.worth for statement in said if statement.worth}
    return {
        "statements": said,
        "left_out": left_out(advantages),
        "chart": charts.advantages(priced) if priced else None,
        "has_own_terms": live.rating_model.values_parties,
        "live": in_words(present) if present else "",
        "offered": "" if offered is None else in_words(offered),
    }


def _whole(cells: QuerySet[HealthCell], column: str) -> SumTable:
    return add_up(cells.values_list(column, flat=True))


def _by_period(
    cells: QuerySet[HealthCell], column: str, first_day: Callable[[date], date]
) -> dict[date, SumTable]:
    days = cells.values_list("day", column)
    return map_reduce(days, lambda cell: first_day(cell[0]), lambda cell: cell[1], add_up)


def _dated(periods: dict[date, SumTable]) -> dict[date, SumTable]:
    return {first_day: sums for first_day, sums in periods.items() if first_day >= FIRST_DATED_DAY}


class BacktestPage(HealthPage):
    template_name = "health/backtest.html"

    def content(self) -> dict[str, Any]:
        advantages = _stored_advantages()
        return super().content() | {
            "advantages": advantages and _about_advantages(advantages),
            "backend": stored_findings(),
        }

    def figures(self, analysis: Analysis, cells: QuerySet[HealthCell]) -> dict[str, Any]:
        weeks = _by_period(cells, "gaps", lambda day: day - DAY * day.weekday())
        whole = TrialSums(add_up(weeks.values()), _whole(cells, "drafted"), _whole(cells, "scores"))
        by_week = {monday: gap_figures(gaps.values()) for monday, gaps in _dated(weeks).items()}
        by_size = {
            players: gap_figures([whole.gaps[str(players)]]) for players in sorted(map(int, whole.gaps))
        }
        balance = balance_rules(Generation.live().rule_set)
        return {
            "backtest": backtest(whole),
            "other_aim": balance.even_chance or bool(balance.credits),
            "size_chart": charts.gap_by_size(by_size),
            "week_chart": charts.gap_by_week(by_week),
            "worst": _worst_lobbies(cells),
            "trend": self._lately_and_before(analysis),
        }

    def _lately_and_before(self, analysis: Analysis) -> dict[str, GapFigures]:
        """Sets the range's last days beside the rest of it, or gives nothing if either has no match."""
        if not self.latest:
            return {}
        last = min(self.until, self.latest)
        cut = last - DAY * DAYS_LATELY
        spans = {
            f"The {DAYS_LATELY} days to {wording.day(last)}": (max(self.since, cut + DAY), last),
            "Before that": (self.since, cut),
        }
        gaps = {
            label: gap_figures(_whole(analysis.cells_between(*span, self.mode, self.maker), "gaps").values())
            for label, span in spans.items()
        }
        return gaps if all(figures.matches for figures in gaps.values()) else {}


def _worst_lobbies(cells: QuerySet[HealthCell]) -> list[tuple[Match, LobbyGaps]]:
    """The ten worst lobbies can only be in the ten cells whose own worst is widest."""
    widest = cells.order_by("-widest_gap", "day", "pk").values_list("worst", flat=True)[:WORST_KEPT]
    worst = worst_of(lobby for own in widest for lobby in own)
    matches = Match.objects.in_bulk([lobby.match_key for lobby in worst])
    return [(matches[lobby.match_key], lobby) for lobby in worst if lobby.match_key in matches]


class CalibrationPage(HealthPage):
    template_name = "health/calibration.html"

    def figures(self, analysis: Analysis, cells: QuerySet[HealthCell]) -> dict[str, Any]:
        months = _by_period(cells, "scores", lambda day: day.replace(day=1))
        whole, scores = add_up(months.values()), []
        for term, measure in zip(("accuracy", "log_loss", "brier"), scoring.MEASURES, strict=True):
            by_month = {month: score(measure, sums) for month, sums in _dated(months).items()}
            drawn = charts.over_time(measure.label, by_month, measure.coin_flip)
            scores.append((term, measure.label, score(measure, whole), drawn))
        by_band = _whole(cells, "bands")
        bands = fairness.records(by_band)
        return {
            "favourites": fairness.overall(by_band),
            "bands": bands,
            "calibration_chart": charts.calibration(bands),
            "scores": scores,
        }


class FavouredPage(HealthPage):
    template_name = "health/favoured.html"

    def figures(self, analysis: Analysis, cells: QuerySet[HealthCell]) -> dict[str, Any]:
        records = fairness.records(_whole(cells, "groups"))
        standing_out = [
            r for r in records if r.actual.n >= ENOUGH and not r.actual.low <= r.expected <= r.actual.high
        ]
        return {"records": records, "standing_out": standing_out, "favoured_chart": charts.favoured(records)}


class DriftSourcesPage(HealthPage):
    template_name = "health/drift.html"
    # Players go inactive on days with no match.
    needs_matches = False

    def figures(self, analysis: Analysis, cells: QuerySet[HealthCell]) -> dict[str, Any]:
        if not self.latest:
            return {}
        live, mode = Generation.live(), self.asked["mode"]
        until = min(self.asked["until"] or self.latest, timezone.now().date())
        drift = None if analysis.ignores_cutover else trends.drift_between(live, self.since, until)
        within = analysis.drift_cells.filter(mode=mode, day__range=(self.since, until)).order_by("day")
        points = dict(within.values_list("day", "points"))
        if not drift:
            whole = fsum(made for day in points.values() for made in day.values())
            days = points | {until: points.get(until, {})}
        else:
            means = [Day(day.day, day.players, day.mean_rating) for day in drift.days]
            whole, days = (
                drift.change,
                daily_parts(means, points, live.rules.centre, _unexplained(live, mode)),
            )
        # Every source is listed, in one order, so that each keeps its style under every filter.
        labels = dict.fromkeys([*map(str, Source), *(label for day in days.values() for label in day)])
        parts = {label: fsum(day.get(label, 0.0) for day in days.values()) for label in labels}
        shown = rounded_to_add_up(parts, whole)
        drawn = charts.drift_sources(days, list(parts), "mean rating" if drift else "all players' points")
        return {"drift": drift, "until": until, "parts": shown, "whole": whole, "sources_chart": drawn}


def _unexplained(live: Generation, mode: str) -> str:
    if mode:
        return "Everything outside this mode"
    return "Ratings in players' other modes" if live.model.rates_per_mode else "Changes since these figures"
