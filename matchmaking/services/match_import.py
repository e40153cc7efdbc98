"""Imports a matches file: all of it, or none."""

from collections import Counter
from dataclasses import dataclass, field

from django.utils import timezone

from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.tablefile.problems import Problems
from elefrac_admin.tablefile.reader import TableFile
from elefrac_admin.tablefile.source import Source
from elefrac_admin.web.formats import counted
from matchmaking.services.match_files import MATCHES_FILE, FiledMatch, read_matches_file
from ratings.core.eligibility import why_unrated
from ratings.core.reports import MatchReport
from ratings.models import Generation
from ratings.services.generations import ratings_lock
from ratings.services.matches import put_matches, stored_matches
from ratings.services.players import known_keys
from ratings.services.recalculation import catch_up
from ratings.services.rerating import Touched, mark_stale


@dataclass
class _Plan:
    new: list[MatchReport] = field(default_factory=list)
    completed: list[MatchReport] = field(default_factory=list)
    unchanged: int = 0


def import_matches(source: Source, progress: Progress, *, preview: bool) -> Report:
    file = TableFile(source, MATCHES_FILE)
    found = read_matches_file(file, progress)
    if preview:
        return _describe(_plan(found, file.problems), file)

    progress("Storing matches")
    with ratings_lock():
        plan, touched = _plan(found, file.problems), Touched()
        report = _describe(plan, file)
        put_matches(plan.new + plan.completed, touched)
        mark_stale(touched)
    catch_up(progress)
    return report


def _plan(found: list[FiledMatch], problems: Problems) -> _Plan:
    plan, stored = _Plan(), stored_matches(report.match_id for _, report in found)
    for row, report in found:
        match = stored.get(report.match_id)
        if match is None:
            plan.new.append(report)
        elif match.fingerprint == report.fingerprint() or (match.has_result and not report.has_result):
            plan.unchanged += 1
        elif report.has_result and not match.has_result:
            plan.completed.append(report)
        else:
            what = "result" if match.has_result else "roster"
            problem = f"a different {what} is already stored under this id, and an import never replaces one"
            problems.add(row, "match_id", report.match_id, problem)
    problems.refuse_if_any()
    return plan


def _describe(plan: _Plan, file: TableFile) -> Report:
    arriving = plan.new + plan.completed
    parts = [f"{len(plan.new):,} new", f"{plan.unchanged:,} already stored"]
    if plan.completed:
        parts.append(f"{len(plan.completed):,} with the result that a stored roster lacked")
    summary = f"{counted(len(arriving) + plan.unchanged, 'match', 'matches')}: {', '.join(parts)}."

    cutover, now = Generation.live().cutover, timezone.now()
    reasons = Counter(why_unrated(report.as_record(), cutover) for report in arriving)
    notes = [f"Rated: {reasons.pop(None, 0):,}."] if arriving else []
    notes += [
        f"Not rated ({reason.label.lower()}): {count:,}." for reason, count in reasons.items() if reason
    ]
    player_ids = {line.player_id for report in arriving for line in report.humans}
    if newcomers := len(player_ids) - len(known_keys(player_ids)):
        notes.append(f"New players: {newcomers:,}.")
    if early := sum(report.played_at > now for report in arriving):
        notes.append(f"Dated in the future: {early:,}. Check the time zone and the date order.")
    return Report(summary, notes + file.notes())
