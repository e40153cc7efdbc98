"""Imports an events file: all of it, or none."""

from elefrac_admin.jobs.outcomes import record_outcome
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.tablefile.reader import TableFile
from elefrac_admin.tablefile.source import Source
from elefrac_admin.tablefile.uploads import discard_upload
from elefrac_admin.wording import counted
from ratings.core.event_reports import impossible_records, name_key
from ratings.events.calendar import Calendar
from ratings.events.files import EVENTS_FILE, read_events
from ratings.events.import_plan import EventImportPlan
from ratings.events.storage import add_results, as_results, keep_version
from ratings.ledger.changes import Touched, mark_stale
from ratings.ledger.generations import ratings_lock
from ratings.ledger.updating import rate_waiting_changes
from ratings.models import Event
from ratings.modes.erased_labels import StandIns
from ratings.players.accounts import ensure_players
from ratings.players.identities import erased_accounts, stored_ids

DOUBTS_SHOWN = 5


def import_events(source: Source, progress: Progress, *, preview: bool) -> Report:
    progress("Reading the file")
    file = TableFile(source, EVENTS_FILE, stored_ids=stored_ids)
    labels = StandIns.stored()
    reports = read_events(file, labels.relabel)
    if preview:
        return _describe(EventImportPlan(reports, file.problems), file)

    progress("Storing events")
    with ratings_lock():
        plan = EventImportPlan(reports, file.problems)
        _store(plan)
        outcome = record_outcome(_describe(plan, file))
    if labels.replaced or erased_accounts(plan.accounts):  # the upload names someone who was erased
        discard_upload(source)
    rate_waiting_changes(progress)
    return outcome


def _store(plan: EventImportPlan) -> None:
    touched = Touched()
    accounts = ensure_players({entry.player_id for _, entry in plan.entries}, touched)
    for report in plan.new:
        event = Event.objects.create(
            name=report.name, key=name_key(report.name), date=report.date, players=report.players
        )
        add_results(event, as_results(report.entries, accounts))
    for event, players, entries in plan.extended:
        keep_version(event)
        event.players = players
        event.save()
        add_results(event, as_results(entries, accounts))
    plan.names.store()
    mark_stale(touched)


def _describe(plan: EventImportPlan, file: TableFile) -> Report:
    parts = [f"{len(plan.new):,} new", f"{len(plan.unchanged):,} already stored"]
    if plan.extended:
        parts.append(f"{len(plan.extended):,} with more results or a size that was not known")
    if plan.outdated:
        parts.append(f"{len(plan.outdated):,} skipped")
    events = len(plan.new) + len(plan.unchanged) + len(plan.extended) + len(plan.outdated)
    summary = f"{counted(events, 'event')}: {', '.join(parts)}."

    entries = [entry for report in plan.new for entry in report.entries]
    entries += [entry for extension in plan.extended for entry in extension.entries]
    days = [report.date for report in plan.new] + [extension.event.date for extension in plan.extended]
    calendar = Calendar()

    notes = [f"New results: {len(entries):,}."] if entries else []
    newcomers = {entry.player_id for entry in entries} - plan.accounts.keys()
    if newcomers:
        notes.append(f"New players: {len(newcomers):,}.")
    if plan.outdated:
        notes.append(
            f"Skipped, because they were edited or deleted after their import: {len(plan.outdated):,}, "
            f"such as {plan.outdated[0].name}. An event's page can undo either."
        )
    if plan.renamed:
        filed, stored = plan.renamed[0]
        notes.append(f"Stored under another name: {len(plan.renamed):,}, such as {filed}, which is {stored}.")
    notes += plan.names.notes()
    doubts = [doubt for report in plan.new for doubt in impossible_records(report)]
    notes += doubts[:DOUBTS_SHOWN]
    if len(doubts) > DOUBTS_SHOWN:
        notes.append(f"More events with records that look impossible: {len(doubts) - DOUBTS_SHOWN:,}.")
    if late := sum(calendar.period_on(day).locked_at is not None for day in days):
        notes.append(f"In a locked period, and scored at its frozen win rates: {counted(late, 'event')}.")
    return Report(summary, notes + file.notes())
