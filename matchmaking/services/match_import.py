"""Imports a matches file: all of it, or none."""

from collections import Counter

from django.utils import timezone

from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.tablefile.reader import TableFile
from elefrac_admin.tablefile.source import Source
from elefrac_admin.tablefile.uploads import discard_upload
from elefrac_admin.web.formats import counted
from matchmaking.models import ReceivedResult
from matchmaking.services.import_plan import ImportPlan
from matchmaking.services.match_files import MATCHES_FILE, read_matches_file
from ratings.core.eligibility import why_unrated
from ratings.models import Generation
from ratings.services.catching_up import catch_up
from ratings.services.generations import ratings_lock
from ratings.services.identities import known_keys, stand_ins_for, without_identities
from ratings.services.matches import note_names, put_matches
from ratings.services.rerating import Touched, mark_stale


def import_matches(source: Source, progress: Progress, *, preview: bool) -> Report:
    file = TableFile(source, MATCHES_FILE)
    found = read_matches_file(file, progress)
    if stand_ins := stand_ins_for(game.report for games in found.values() for game in games):
        for games in found.values():
            games[:] = [game._replace(report=without_identities(game.report, stand_ins)) for game in games]
    if preview:
        return _describe(ImportPlan(found, file.problems), file)

    progress("Storing matches")
    with ratings_lock():
        plan, touched = ImportPlan(found, file.problems), Touched()
        report = _describe(plan, file)
        put_matches(plan.new + plan.completed, touched)
        ReceivedResult.objects.bulk_create(
            ReceivedResult.of(stray, status=ReceivedResult.Status.HELD, hold=why) for stray, why in plan.held
        )
        note_names(plan.unchanged)
        mark_stale(touched)
    if stand_ins:  # the upload names someone who was erased
        discard_upload(source)
    catch_up(progress)
    return report


def _describe(plan: ImportPlan, file: TableFile) -> Report:
    arriving = plan.new + plan.completed
    parts = [f"{len(plan.new):,} new", f"{len(plan.unchanged):,} already stored"]
    if plan.completed:
        parts.append(f"{len(plan.completed):,} with the result that a stored roster lacked")
    if plan.held:
        parts.append(f"{len(plan.held):,} held")
    games = len(arriving) + len(plan.unchanged) + len(plan.held)
    summary = f"{counted(games, 'match', 'matches')}: {', '.join(parts)}."

    cutover, now = Generation.live().rated_from, timezone.now()
    reasons = Counter(why_unrated(report.as_record(), cutover) for report in arriving)
    notes = [f"Rated: {reasons.pop(None, 0):,}."] if arriving else []
    notes += [
        f"Not rated ({reason.label.lower()}): {count:,}." for reason, count in reasons.items() if reason
    ]
    if plan.held:
        notes.append(
            f"Held in the inbox, because they may be under the wrong id: {len(plan.held):,}, "
            f"such as {plan.held[0][0].match_id}. The job Recover results looks for their matches."
        )
    player_ids = {line.player_id for report in arriving for line in report.humans}
    if newcomers := len(player_ids) - len(known_keys(player_ids)):
        notes.append(f"New players: {newcomers:,}.")
    if early := sum(report.played_at > now for report in arriving):
        notes.append(f"Dated in the future: {early:,}. Check the time zone and the date order.")
    return Report(summary, notes + file.notes())
