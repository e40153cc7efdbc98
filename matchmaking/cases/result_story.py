"""What was first reported of a match's result, and who has changed it since."""

from datetime import datetime
from itertools import pairwise
from typing import NamedTuple

from django.db.models import Model, Q

from elefrac_admin.audit.models import AuditEntry
from elefrac_admin.wording import exact_time, score_line
from matchmaking.corrections.describing import edit_rows
from matchmaking.models import ReceivedResult
from matchmaking.sources.describing import RESULTS
from matchmaking.sources.working_out import as_its_sources_have_it, edits_in_effect
from ratings.core.records import result_for
from ratings.core.reports import MatchReport
from ratings.matches.storing import as_reported
from ratings.models import Correction, Match
from ratings.players.identities import kept_ids

# A sentence, and an address if there is more to see.
Point = tuple[str, str]


class ResultStory(NamedTuple):
    finding: str
    evidence: list[Point]
    # These say when staff last changed who won, and the score, if that now differs from the first report.
    outcome_changed_at: datetime | None
    score_changed_at: datetime | None


class _Step(NamedTuple):
    at: datetime
    told: Point
    changes_outcome: bool
    changes_score: bool


def story_of_result(match: Match) -> ResultStory:
    (now,) = as_reported(Match.objects.filter(pk=match.pk))
    unedited = as_its_sources_have_it(match) or now
    about_it = Q(filed_under=match.external_id) | Q(claimed_id=match.external_id)
    results = list(
        ReceivedResult.objects.filter(about_it).select_related("server", "entered_by").order_by("pk")
    )
    standing = next((result for result in results if result.fingerprint == match.fingerprint), None)
    versions = _versions_up_to(standing) if standing else []
    first = versions[0].report if len(versions) > 1 else unedited

    finding, evidence = _first_report(match, versions[0] if versions else None, first)
    steps = [_step_between(earlier, later) for earlier, later in pairwise(versions)]
    steps += filter(None, map(_step_of_edit, edits_in_effect(match)))
    evidence += [step.told for step in steps]
    if steps:
        finding += f" It now stands as {_outcome(now)}."
    if now.scores_disagree:
        evidence.append(("The scores disagree with the result that stands.", ""))
    others = [r for r in results if r not in versions and r.fingerprint != match.fingerprint]
    others = [result for result in others if result.report.has_result]
    evidence += map(_about_another, others)
    if not others and len(versions) < 2:
        evidence.append(("Nobody has reported anything else for this match.", ""))

    outcome_at = max((step.at for step in steps if step.changes_outcome), default=None)
    score_at = max((step.at for step in steps if step.changes_score), default=None)
    return ResultStory(
        finding,
        evidence,
        outcome_at if _outcomes_differ(first, now) else None,
        score_at if _scores(first) != _scores(now) else None,
    )


def _versions_up_to(standing: ReceivedResult) -> list[ReceivedResult]:
    """Gives the results that this one was mended from or filed in place of, oldest first, and then itself."""
    versions = [standing]
    while True:
        latest, known = versions[0], [version.pk for version in versions]
        earlier = ReceivedResult.objects.filter(Q(replaced_by=latest) | Q(mended_as=latest))
        found = earlier.exclude(pk__in=known).order_by("pk").first()
        if found is None:
            return versions
        versions.insert(0, found)


def _first_report(
    match: Match, result: ReceivedResult | None, report: MatchReport
) -> tuple[str, list[Point]]:
    if result:
        reported = "a result with a flaw" if result.flaws and report.winner is None else _outcome(report)
        finding = f"{result.sender} reported {reported}, at {exact_time(result.received_at)}."
        return finding, [("That report is kept as it came.", result.get_absolute_url())]
    if match.imported_by and (job := match.imported_by.job):
        finding = f"{job.parameters['source']['name']}, imported by {job.who}, gave {_outcome(report)}."
        return finding, [("The import has its own page.", job.get_absolute_url())]
    return f"An imported file gave {_outcome(report)}.", []


def _step_between(earlier: ReceivedResult, later: ReceivedResult) -> _Step:
    outcome = _outcome(later.report)
    if earlier.mended_as_id == later.pk:
        who, at = _who_did("Mended a result", earlier, later.received_at)
        told = f"{who} mended that report to {outcome}"
    else:
        who, at = _who_did("Filed a result", later, later.received_at)
        told = f"{who} filed {outcome} in its place, {_origin(later)}"
    point, before, after = (
        (f"{told}, at {exact_time(at)}.", later.get_absolute_url()),
        earlier.report,
        later.report,
    )
    return _Step(at, point, _outcomes_differ(before, after), _scores(before) != _scores(after))


def _step_of_edit(edit: Correction) -> _Step | None:
    """An edit that cannot change who won, or by what score, is no part of this story."""
    rows = [row for row in edit_rows(edit) if row.is_of_the_result]
    if not rows:
        return None
    who, at = _who_did("Applied: ", edit, edit.applied_at or edit.proposed_at)
    changes = "; ".join(f"{row.what} from {row.reported} to {row.corrected}" for row in rows)
    point = f"{who} changed {changes}, at {exact_time(at)}.", edit.get_absolute_url()
    of_scores = [row.name.endswith("_score") for row in rows]
    return _Step(at, point, not all(of_scores), any(of_scores))


def _about_another(result: ReceivedResult) -> Point:
    outcome, status = _outcome(result.report), result.get_status_display().lower()
    told = f"{result.sender} also reported {outcome}, which is {status}."
    if result.mended_from.exists():
        told = f"There is also {outcome}, {_origin(result)}, which is {status}."
    return told, result.get_absolute_url()


def _origin(result: ReceivedResult) -> str:
    """A mended result keeps the sender of the first, who never said it."""
    if original := result.mended_from.first():
        return f"as {_who_did('Mended a result', original, result.received_at)[0]} mended it"
    return f"as {result.sender} reported it"


def _who_did(action: str, subject: Model, otherwise_at: datetime) -> tuple[str, datetime]:
    about = AuditEntry.objects.filter(subject_type=subject._meta.label_lower, subject_id=subject.pk)
    entry = about.filter(action__startswith=action).select_related("user").order_by("pk").last()
    return (entry.who, entry.at) if entry else ("The site", otherwise_at)


def _outcome(report: MatchReport) -> str:
    outcome = RESULTS[report.winner]
    scores = score_line(report.team_1_score, report.team_2_score)
    return f"{outcome} ({scores})" if scores else outcome


def _outcomes_differ(first: MatchReport, now: MatchReport) -> bool:
    """Two reports may number the sides differently, so this goes by each player's result."""
    kept = kept_ids()
    before, after = (
        {
            kept.get(line.player_id, line.player_id): result_for(line.team, report.winner)
            for line in report.humans
            if line.team and report.winner is not None
        }
        for report in (first, now)
    )
    shared = before.keys() & after.keys()
    return any(before[player] != after[player] for player in shared) if shared else before != after


def _scores(report: MatchReport) -> list[float]:
    return [score for score in (report.team_1_score, report.team_2_score) if score is not None]
