"""Entering, editing and deleting an event on a page. Every earlier state is kept."""

from datetime import date
from typing import NamedTuple

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.errors import Conflict, Refusal
from elefrac_admin.tablefile.reader import TableFile
from elefrac_admin.tablefile.writing import csv_lines
from elefrac_admin.wording import counted
from ratings.core.event_reports import EventReport, impossible_records, name_key
from ratings.events.files import RESULTS_TABLE, entry_of
from ratings.events.names import EventNames
from ratings.events.storage import (
    StoredResult,
    add_results,
    as_results,
    keep_version,
    report_repeats,
    results_of,
)
from ratings.ledger.changes import Touched
from ratings.ledger.generations import ratings_lock
from ratings.ledger.updating import rate_if_quick
from ratings.models import Event, Player
from ratings.modes.erased_labels import StandIns
from ratings.players.accounts import ensure_players
from ratings.players.identities import known_keys


class TypedEvent(NamedTuple):
    name: str
    date: date
    players: int | None
    # A table in the layout `RESULTS_TABLE`, with its header.
    results: str


class Saved(NamedTuple):
    event: Event
    notes: list[str]


def enter_event(actor: Actor, typed: TypedEvent) -> Saved:
    with ratings_lock():
        _require_free(typed.name, typed.date)
        results, notes = _read_results(typed, None, [])
        event = Event()
        _write(event, typed, results)
        audit(actor, "Entered an event", event, counted(len(results), "result"))
    return Saved(event, notes)


def edit_event(actor: Actor, event: Event, typed: TypedEvent, versions_seen: int) -> Saved:
    with ratings_lock():
        event.refresh_from_db()
        if event.deleted:
            raise Conflict("This event was deleted. Restore it first.")
        if event.versions.count() != versions_seen:
            raise Conflict("Someone changed this event after you opened it. Open it again to see how.")
        _require_free(typed.name, typed.date, but=event)
        before = results_of(event)
        results, notes = _read_results(typed, event, before)
        changes = _changes(event, before, typed, results)
        if changes:
            keep_version(event)
            event.results.all().delete()
            _write(event, typed, results)
            audit(actor, "Edited an event", event, "; ".join(changes))
    return Saved(event, notes)


def delete_event(actor: Actor, event: Event) -> None:
    with ratings_lock():
        if Event.objects.filter(pk=event.pk, deleted=False).update(deleted=True):
            audit(actor, "Deleted an event", event)


def restore_event(actor: Actor, event: Event) -> None:
    with ratings_lock():
        _require_free(event.name, event.date, but=event)
        if Event.objects.filter(pk=event.pk, deleted=True).update(deleted=False):
            audit(actor, "Restored an event", event)


def as_table(results: list[StoredResult]) -> str:
    """The text that `TypedEvent.results` would hold for these."""
    players = Player.objects.in_bulk([result.account for result in results])
    rows: list[list[object]] = [[column.name for column in RESULTS_TABLE.columns]]
    for account, *result in results:
        player = players[account]
        rows.append([player.external_id, "" if player.name == player.external_id else player.name, *result])
    return "".join(csv_lines(rows))


def _require_free(name: str, day: date, but: Event | None = None) -> None:
    namesake = Event.objects.counting().filter(key=name_key(name), date=day).first()
    if namesake and namesake != but:
        raise Conflict(f"{namesake} on {day} is stored already. Edit or delete that event instead.")


def _read_results(
    typed: TypedEvent, event: Event | None, before: list[StoredResult]
) -> tuple[list[StoredResult], list[str]]:
    """Checks the table and stores its players. Returns its results, and what the admin should know."""
    table = TableFile.pasted(typed.results, "The table of results", RESULTS_TABLE)
    labels = StandIns.stored()
    entries = [entry_of(row, labels.relabel) for row in table.rows()]
    ids = [entry.player_id for entry in entries]
    known = known_keys(ids)
    report_repeats(entries, known, {result.account for result in before}, table.problems)
    table.problems.refuse_if_any()
    if not entries:
        raise Refusal("An event needs at least one result, on a line under the header.")
    if typed.players and typed.players < len(entries):
        raise Refusal(f"There are {len(entries)} results, but only {counted(typed.players, 'player')}.")

    names = EventNames(((typed.date, entry) for entry in entries), event)
    touched = Touched()
    ensure_players(ids, touched)
    names.store()
    rate_if_quick(touched, "An event brought new players")
    doubts = impossible_records(EventReport(typed.name, typed.date, typed.players, entries))
    notes = [*table.notes(), *names.notes(), *doubts]
    if newcomers := [player_id for player_id in ids if player_id not in known]:
        notes.append(f"New players: {len(newcomers):,}, such as {newcomers[0]}.")
    return as_results(entries, known_keys(ids)), notes


def _write(event: Event, typed: TypedEvent, results: list[StoredResult]) -> None:
    event.name, event.key = typed.name, name_key(typed.name)
    event.date, event.players = typed.date, typed.players
    event.save()
    add_results(event, results)


def _changes(
    event: Event, before: list[StoredResult], typed: TypedEvent, after: list[StoredResult]
) -> list[str]:
    changes = [
        f"{field} was {getattr(event, field) or 'not stated'}"
        for field in ("name", "date", "players")
        if getattr(event, field) != getattr(typed, field)
    ]
    old, new = ({result.account for result in results} for results in (before, after))
    altered = {result.account for result in set(after) - set(before)} & old
    groups = {"added": new - old, "changed": altered, "removed": old - new}
    return changes + [f"{counted(len(group), 'result')} {verb}" for verb, group in groups.items() if group]
