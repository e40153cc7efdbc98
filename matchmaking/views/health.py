from datetime import date
from typing import Any

from django.db.models import QuerySet
from more_itertools import map_reduce

from elefrac_admin.web.pages import Page
from matchmaking import health_charts
from matchmaking.core import fairness
from matchmaking.core.backtest import Trial, backtest, gap_figures
from matchmaking.forms.lab import HealthForm
from matchmaking.models import AnalysedMatch, Analysis
from matchmaking.services.analysis import latest_analysis
from matchmaking.services.lobbies import balance_rules
from ratings.core import drift_sources, scoring
from ratings.core.drift import DAY, start_of
from ratings.core.drift_sources import Flow, Source
from ratings.models import Generation, Match
from ratings.services.correction_preview import current_basis

WORST_SHOWN = 10


class HealthPage(Page):
    """Filters the latest analysis by mode and by UTC day."""

    needs_matches = True

    def figures(self, analysis: Analysis, rows: QuerySet[AnalysedMatch]) -> dict[str, Any]:
        raise NotImplementedError

    def content(self) -> dict[str, Any]:
        form = HealthForm(self.request.GET)
        if not Generation.live().rated_from:
            del form.fields["ignore_cutover"]
        valid, self.asked = form.is_valid(), form.cleaned_data
        analysis = latest_analysis(ignoring_cutover=self.asked.get("ignore_cutover", False))
        page = {"filter_form": form, "analysis": analysis, "enough": fairness.ENOUGH}
        if not (analysis and valid):
            return page
        rows = analysis.rows.order_by("pk")
        if self.asked["mode"]:
            rows = rows.filter(mode=self.asked["mode"])
        if self.asked["since"]:
            rows = rows.filter(played_at__gte=start_of(self.asked["since"]))
        if self.asked["until"]:
            rows = rows.filter(played_at__lt=start_of(self.asked["until"] + DAY))
        page |= {"behind": analysis.basis != current_basis(), "sample": rows.count()}
        page["has_figures"] = bool(page["sample"] if self.needs_matches else analysis.matches)
        return page | self.figures(analysis, rows) if page["has_figures"] else page


def _trials(rows: QuerySet[AnalysedMatch]) -> list[Trial]:
    return list(map(Trial._make, rows.values_list(*Trial._fields)))


class BacktestPage(HealthPage):
    template_name = "health/backtest.html"

    def figures(self, analysis: Analysis, rows: QuerySet[AnalysedMatch]) -> dict[str, Any]:
        trials = _trials(rows)
        balance = balance_rules(Generation.live().rule_set)
        worst = sorted(trials, key=lambda trial: -trial.gap_played)[:WORST_SHOWN]
        matches = Match.objects.in_bulk([trial.match_key for trial in worst])
        by_size = map_reduce(trials, lambda trial: trial.players, reducefunc=gap_figures)
        by_week = map_reduce(
            trials, lambda t: t.played_at.date() - DAY * t.played_at.weekday(), reducefunc=gap_figures
        )
        return {
            "backtest": backtest(trials),
            "other_aim": balance.even_chance or balance.short_side_credit,
            "size_chart": health_charts.gap_by_size(by_size),
            "week_chart": health_charts.gap_by_week(by_week),
            "worst": [(matches[trial.match_key], trial) for trial in worst if trial.match_key in matches],
        }


class CalibrationPage(HealthPage):
    template_name = "health/calibration.html"

    def figures(self, analysis: Analysis, rows: QuerySet[AnalysedMatch]) -> dict[str, Any]:
        trials = _trials(rows)
        predictions = [trial.prediction for trial in trials]
        months = map_reduce(
            trials, lambda trial: trial.played_at.date().replace(day=1), lambda trial: trial.prediction
        )
        bands = fairness.calibration(predictions)
        return {
            "bands": bands,
            "calibration_chart": health_charts.calibration(bands),
            "scores": [
                (
                    label,
                    score(predictions),
                    coin_flip,
                    health_charts.over_time(label, {m: score(p) for m, p in months.items()}, coin_flip),
                )
                for label, score, coin_flip in scoring.MEASURES
            ],
        }


class FavouredPage(HealthPage):
    template_name = "health/favoured.html"

    def figures(self, analysis: Analysis, rows: QuerySet[AnalysedMatch]) -> dict[str, Any]:
        matches = rows.values_list("chance", "winner", "groups")
        records = fairness.group_records(
            (scoring.Prediction(chance, winner), sides) for chance, winner, sides in matches
        )
        return {"records": records, "favoured_chart": health_charts.favoured(records)}


class DriftSourcesPage(HealthPage):
    template_name = "health/drift.html"
    # Players go inactive on days with no match.
    needs_matches = False

    def figures(self, analysis: Analysis, rows: QuerySet[AnalysedMatch]) -> dict[str, Any]:
        flows = [
            Flow(date.fromisoformat(day), mode, Source(source), points)
            for day, mode, source, points in analysis.drift_flows
        ]
        since, until, mode = (
            self.asked["since"] or date.min,
            self.asked["until"] or analysis.rows.latest("played_at").played_at.date(),
            self.asked["mode"],
        )
        chosen = [flow for flow in flows if since <= flow.day <= until and mode in ("", flow.mode)]
        parts = {source: points for source, points in drift_sources.totals(chosen).items() if points}
        held_before = sum(flow.points for flow in flows if flow.day < since)
        return {
            "until": until,
            "parts": parts,
            "whole": sum(parts.values()),
            "held": None if mode else (held_before, held_before + sum(parts.values())),
            "sources_chart": health_charts.drift_sources(chosen),
        }
