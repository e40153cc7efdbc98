"""Entering, editing and deleting an event on a page. Every earlier state is kept."""

from collections.abc import Collection
from datetime import date
from typing import NamedTuple

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.errors import Conflict, Refusal
from elefrac_admin.questions import Question, require_answers
from elefrac_admin.tablefile.reader import TableFile
from elefrac_admin.tablefile.writing import csv_lines
from elefrac_admin.wording import counted, day, some_of
from ratings.core.event_reports import Entry, EventReport, impossible_records, name_key
from ratings.events.files import RESULTS_TABLE, entry_of, is_too_far_ahead
from ratings.events.names import EventNames
from ratings.events.storage import (
    StoredResult,
    add_results,
    as_results,
    keep_version,
    report_repeats,
    results_of,
)
from ratings.events.strays import remove_strays, stray_keys
from ratings.ledger.changes import Touched
from ratings.ledger.generations import ratings_lock
from ratings.ledger.updating import rate_if_quick
from ratings.models import Event, Player
from ratings.modes.erased_labels import StandIns
from ratings.players.accounts import ensure_players
from ratings.players.finding import accounts_called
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


def enter_event(actor: Actor, typed: TypedEvent, answered: Collection[str] = ()) -> Saved:
    with ratings_lock():
        _require_free(typed.name, typed.date)
        entries, notes = _read_entries(typed, [])
        require_answers(_questions(typed, None), answered)
        results, news = _store_players(typed, entries, None)
        event = Event()
        _write(event, typed, results)
        audit(actor, "Entered an event", event, counted(len(results), "result"))
    return Saved(event, notes + news)


def edit_event(
    actor: Actor, event: Event, typed: TypedEvent, versions_seen: int, answered: Collection[str] = ()
) -> Saved:
    with ratings_lock():
        event.refresh_from_db()
        if event.deleted:
            raise Conflict("This event was deleted. Restore it first.")
        if event.versions.count() != versions_seen:
            raise Conflict("Someone changed this event after you opened it. Open it again to see how.")
        _require_free(typed.name, typed.date, but=event)
        before = results_of(event)
        entries, notes = _read_entries(typed, before)
        require_answers(_questions(typed, event), answered)
        results, news = _store_players(typed, entries, event)
        changes = _changes(event, before, typed, results)
        if changes:
            keep_version(event)
            event.results.all().delete()
            _write(event, typed, results)
            audit(actor, "Edited an event", event, "; ".join(changes))
            taken_out = {result.account for result in before} - {result.account for result in results}
            news += _remove_strays(event, taken_out, entries)
    return Saved(event, notes + news)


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
    players = Player.with_hidden.in_bulk([result.account for result in results])
    rows: list[list[object]] = [[column.name for column in RESULTS_TABLE.columns]]
    for account, *result in results:
        player = players[account]
        rows.append([player.external_id, "" if player.name == player.external_id else player.name, *result])
    return "".join(csv_lines(rows))


def _require_free(name: str, held_on: date, but: Event | None = None) -> None:
    namesake = Event.objects.counting().filter(key=name_key(name), date=held_on).first()
    if namesake and namesake != but:
        raise Conflict(f"{namesake} on {held_on} is stored already. Edit or delete that event instead.")


def _questions(typed: TypedEvent, event: Event | None) -> list[Question]:
    if not is_too_far_ahead(typed.date) or (event and event.date == typed.date):
        return []
    return [Question(f"date {typed.date}", f"{day(typed.date)} is in the future. Is that the event's date?")]


def _read_entries(typed: TypedEvent, before: list[StoredResult]) -> tuple[list[Entry], list[str]]:
    """Checks the table. Returns its entries, and what the admin should know."""
    table = TableFile.pasted(typed.results, "The table of results", RESULTS_TABLE)
    labels = StandIns.stored()
    entries, found = _with_player_ids([entry_of(row, labels.relabel) for row in table.rows()])
    known = known_keys(entry.player_id for entry in entries)
    report_repeats(entries, known, {result.account for result in before}, table.problems)
    table.problems.refuse_if_any()
    if not entries:
        raise Refusal("An event needs at least one result, on a line under the header.")
    if typed.players and typed.players < len(entries):
        raise Refusal(f"There are {len(entries)} results, but only {counted(typed.players, 'player')}.")
    return entries, [*table.notes(), *found]


def _with_player_ids(entries: list[Entry]) -> tuple[list[Entry], list[str]]:
    """Staff may type a player here as in any other box. A note says whom each was taken for."""
    typed = [entry.player_id for entry in entries]
    exact = known_keys(typed) | stray_keys(typed)
    found = accounts_called([text for text in typed if text not in exact])
    ids = {text: account.external_id for text, account in found.items()}
    taken = [f"{text} is {player_id}" for text, player_id in ids.items()]
    entries = [entry._replace(player_id=ids.get(entry.player_id, entry.player_id)) for entry in entries]
    return entries, [f"Taken for known players: {some_of(taken)}."] if taken else []


def _store_players(
    typed: TypedEvent, entries: list[Entry], event: Event | None
) -> tuple[list[StoredResult], list[str]]:
    """Returns the entries as results, and what the admin should know."""
    ids = [entry.player_id for entry in entries]
    known = known_keys(ids)
    names = EventNames(((typed.date, entry) for entry in entries), event)
    touched = Touched()
    ensure_players(ids, touched)
    names.store()
    rate_if_quick(touched, "An event brought new players")
    doubts = impossible_records(EventReport(typed.name, typed.date, typed.players, entries))
    notes = [*names.notes(), *doubts]
    if newcomers := [player_id for player_id in ids if player_id not in known]:
        notes.append(f"New players: {len(newcomers):,}, such as {newcomers[0]}.")
    return as_results(entries, known_keys(ids)), notes


def _remove_strays(event: Event, taken_out: Collection[int], entries: list[Entry]) -> list[str]:
    touched = Touched()
    removed = remove_strays(event, taken_out, (entry.player_name or "" for entry in entries), touched)
    if not removed:
        return []
    rate_if_quick(touched, "An event no longer has some players")
    return [f"Players removed, because nothing else has them: {some_of(removed)}."]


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
