"""Works out the health pages' figures, by replaying history in memory."""

from collections.abc import Iterator
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from elefrac_admin.audit.services import Actor
from elefrac_admin.db.bulk import insert_rows
from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.queue import start_job
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.web.formats import counted
from matchmaking.core.backtest import Trial, trial_of
from matchmaking.core.fairness import Groups
from matchmaking.core.usual_range import unusual_drift, unusual_matches
from matchmaking.models import AnalysedMatch, Analysis
from ratings.core.drift_sources import DriftAccount
from ratings.core.replay import Outcome
from ratings.models import DailySnapshot, Generation, MatchRating
from ratings.services.correction_preview import current_basis
from ratings.services.facts import read_adjustments
from ratings.services.recalculation import outcomes_in_memory
from ratings.services.tiers import tiers_of

# A trickle of results refreshes the figures this often; an import or a switch does so at once.
REFRESH_EVERY = timedelta(minutes=30)
BIG_CHANGE = 0.1


def rated_outcomes(live: Generation, progress: Progress, *, ignore_cutover: bool) -> Iterator[Outcome]:
    outcomes = outcomes_in_memory(live.rules, None if ignore_cutover else live.cutover, progress)
    return (outcome for outcome in outcomes if outcome.changes)


def analyse(progress: Progress) -> Report:
    live = Generation.live()
    made = [_analyse(live, progress, ignore) for ignore in ([False, True] if live.rated_from else [False])]
    Analysis.objects.filter(pk__lt=made[0].pk).delete()
    return Report(f"Analysed {counted(made[0].matches, 'rated match', 'rated matches')}.")


def latest_analysis(*, ignoring_cutover: bool = False) -> Analysis | None:
    return Analysis.objects.filter(ignores_cutover=ignoring_cutover).order_by("pk").last()


def request_analysis_if_due() -> None:
    last, basis, now = latest_analysis(), current_basis(), timezone.now()
    if last and last.basis == basis:
        return
    if Job.objects.filter(
        kind="analyse", status=Job.Status.FAILED, finished_at__gt=now - REFRESH_EVERY
    ).exists():
        return
    rated = MatchRating.objects.filter(generation=basis[0], unrated="").count()
    if last is None:
        due = rated > 0
    else:
        rested = now - last.made_at > max(REFRESH_EVERY, 20 * (last.made_at - last.started_at))
        due = rested or last.basis[0] != basis[0] or abs(rated - last.matches) > BIG_CHANGE * last.matches
    if due:
        start_job("analyse", Actor.automatic(), reason="History has changed")


def _analyse(live: Generation, progress: Progress, ignore_cutover: bool) -> Analysis:
    now, groups = timezone.now(), Groups(live.rules.provisional_matches)
    tiers = tiers_of()
    account, trials, sides = DriftAccount(live.rules, read_adjustments()), [], []
    for outcome in rated_outcomes(live, progress, ignore_cutover=ignore_cutover):
        account.add(outcome)
        trials.append(trial_of(outcome, tiers))
        sides.append(groups.sides_in(outcome))

    days = list(DailySnapshot.objects.filter(generation=live).values_list("day", "players", "mean_rating"))
    with transaction.atomic():
        analysis = Analysis.objects.create(
            ignores_cutover=ignore_cutover,
            basis=[live.pk, live.revision],
            rule_set=live.rule_set.name,
            started_at=now,
            matches=len(trials),
            drift_flows=[(flow.day.isoformat(), *flow[1:]) for flow in account.flows(now.date())],
            warnings=[*unusual_drift(days, now.date()), *unusual_matches(trials, now)],
        )
        rows = ((analysis.pk, *trial, group) for trial, group in zip(trials, sides, strict=True))
        insert_rows(AnalysedMatch, ("analysis", *Trial._fields, "groups"), rows)
    return analysis
