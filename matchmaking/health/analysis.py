"""Works out the health pages' figures, by replaying history in memory."""

from collections.abc import Sequence

import numpy as np
from django.db import transaction
from django.utils import timezone

from elefrac_admin.audit.services import Actor
from elefrac_admin.clock import is_recent
from elefrac_admin.db.bulk import insert_rows
from elefrac_admin.jobs.queue import start_job
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.wording import counted
from matchmaking.backend.findings import Findings
from matchmaking.core.advantages import NO_GAMES, Advantages, games_in, measure, with_games_of
from matchmaking.core.health.backtest import Backtest, backtest
from matchmaking.core.health.cells import ALL_MODES, Cell, cells_of, stretch_cells, stretch_of
from matchmaking.core.health.fairness import Groups
from matchmaking.core.health.trials import TrialSums, trial_sums
from matchmaking.core.health.usual_range import USUAL, unusual_drift, unusual_matches
from matchmaking.lab.freshness import BIG_CHANGE, REFRESH_EVERY, count_rated, has_failed_lately
from matchmaking.lobbies.makers import makers_of
from matchmaking.models import Analysis, DriftCell, HealthCell
from ratings.core.drift_sources import DriftAccount, Flows
from ratings.ledger.full_replay import FullReplay
from ratings.ledger.generations import current_basis
from ratings.models import DailySnapshot, Generation, all_mode_choices
from ratings.players.tiers import tiers_of


def run_backtest(progress: Progress, *, ignore_cutover: bool) -> Backtest:
    live, tiers, sums = Generation.live(), tiers_of(), []
    for played in _replay(live, ignore_cutover).batches(progress):
        rated = played.only_rated()
        sums += trial_sums(rated, np.zeros(len(rated.unrated), int), tiers) if rated.unrated.size else []
    return backtest(TrialSums.added(sums))


def measure_advantages(progress: Progress) -> Advantages:
    """Like the advice, it ignores a cutover: earlier matches still show what wins games."""
    live = Generation.live()
    return measure(games_in(_replay(live, ignore_cutover=True).batches(progress), live.rules))


def analyse(progress: Progress) -> Report:
    live = Generation.live()
    variants = [False, True] if live.rated_from else [False]
    stored = [latest_analysis(ignoring_cutover=ignore) for ignore in variants]
    current = [analysis for analysis in stored if analysis and analysis.basis == [live.pk, live.revision]]
    if len(current) == len(variants):
        # The warnings compare spans that end today, so they change even when history does not.
        _store_warnings(current[0], live)
        return Report("History has not changed since the last analysis.")
    made = [_analyse(live, progress, ignore) for ignore in variants]
    Analysis.objects.filter(pk__lt=made[0].pk).delete()
    return Report(f"Analysed {counted(made[0].matches, 'rated match', 'rated matches')}.")


def latest_analysis(*, ignoring_cutover: bool = False) -> Analysis | None:
    return Analysis.objects.filter(ignores_cutover=ignoring_cutover).order_by("pk").last()


def request_analysis_if_due() -> None:
    last, basis = latest_analysis(), current_basis()
    if last and last.basis == basis:
        return
    if has_failed_lately("analyse"):
        return
    rated = count_rated()
    if last is None:
        due = rated > 0
    else:
        rested = not is_recent(last.made_at, max(REFRESH_EVERY, 20 * (last.made_at - last.started_at)))
        due = rested or last.basis[0] != basis[0] or abs(rated - last.matches) > BIG_CHANGE * last.matches
    if due:
        start_job("analyse", Actor.automatic(), reason="History has changed")


def _replay(live: Generation, ignore_cutover: bool) -> FullReplay:
    return FullReplay(live.rules, None if ignore_cutover else live.cutover, credits=live.credits)


def _analyse(live: Generation, progress: Progress, ignore_cutover: bool) -> Analysis:
    started_at, history = timezone.now(), _replay(live, ignore_cutover)
    account = DriftAccount(history.engine)
    groups = Groups(live.rules.provisional_matches, dict(all_mode_choices()))
    tiers = tiers_of()
    cells, games = [], NO_GAMES
    for played in history.batches(progress, in_detail=True):
        rated = played.only_rated()
        if rated.unrated.size:
            account.add(rated)
            cells += cells_of(rated, groups, tiers, makers_of(rated.batch.matches["key"].tolist()))
            games = with_games_of(games, rated, live.rules)
    flows, advantages = account.flows(), measure(games)
    backend = None if ignore_cutover else Findings.of_this_site(progress).to_json()
    with transaction.atomic():
        analysis = Analysis.objects.create(
            ignores_cutover=ignore_cutover,
            basis=[live.pk, live.revision],
            rule_set=live.rule_set.name,
            started_at=started_at,
            matches=sum(cell.matches for cell in cells if cell.mode == ALL_MODES),
            advantages=advantages,
            backend=backend,
        )
        _store_cells(analysis, cells, flows)
        _store_warnings(analysis, live)
    return analysis


def _store_cells(analysis: Analysis, cells: Sequence[Cell], flows: Flows) -> None:
    place = ("analysis", "is_stretch", "stretch_start", "stretch_end", "day", "mode", "maker")
    sums = ("matches", "bands", "groups", "widest_gap", *TrialSums._fields)
    for is_stretch, own in ((False, cells), (True, stretch_cells(cells))):
        rows = [
            (
                *(analysis.pk, is_stretch, *stretch_of(cell.day), cell.day, cell.mode, cell.maker.value),
                *(cell.matches, cell.bands, cell.groups, cell.trials.widest_gap, *cell.trials),
            )
            for cell in own
        ]
        insert_rows(HealthCell, (*place, *sums), rows)
    drift = ((analysis.pk, day, mode, points) for (day, mode), points in flows.items())
    insert_rows(DriftCell, ("analysis", "day", "mode", "points"), drift)


def _store_warnings(analysis: Analysis, live: Generation) -> None:
    today = timezone.now().date()
    means = DailySnapshot.objects.filter(generation=live).values_list("day", "players", "mean_rating")
    cells = analysis.cells.filter(mode=ALL_MODES, is_stretch=False, day__gte=today - USUAL)
    days = cells.values_list("day", "gaps", "bands")
    warnings = [*unusual_drift(list(means), today), *unusual_matches(list(days), today)]
    Analysis.objects.filter(pk=analysis.pk).update(warnings=warnings)
