"""Sorts a file's events into new, extended and known ones, and finds what contradicts the stored ones."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from typing import NamedTuple

from django.db.models import Q

from elefrac_admin.tablefile.problems import Problems
from ratings.core.event_reports import Entry, EventReport, name_key
from ratings.events.names import EventNames
from ratings.events.storage import StoredResult, as_results, report_repeats, results_by_event, results_of
from ratings.events.strays import stray_keys
from ratings.models import Event, EventVersion
from ratings.players.identities import known_keys, people_of

HOW_TO_CHANGE = "to change it, edit the event on its page"


class Extension(NamedTuple):
    """What a file adds to a stored event."""

    event: Event
    players: int | None
    entries: list[Entry]


class EventImportPlan:
    def __init__(self, reports: Sequence[EventReport], problems: Problems) -> None:
        self.new: list[EventReport] = []
        self.extended: list[Extension] = []
        self.unchanged: list[EventReport] = []
        # Imported before, then edited or deleted on a page. An old file must not undo that.
        self.outdated: list[EventReport] = []
        # The file's name for an event, and the one that it is stored under.
        self.renamed: list[tuple[str, str]] = []
        ids = {entry.player_id for report in reports for entry in report.entries}
        self.accounts = known_keys(ids)
        # An old file still has the mistyped id that an edit has corrected.
        self._ever_stored = self.accounts | stray_keys(ids)
        self._problems = problems
        self._in_file = {(report.date, name_key(report.name)) for report in reports}
        self._load({report.date for report in reports})
        for report in reports:
            self._sort(report)
        problems.refuse_if_any()
        # A skipped event adds no player and no name.
        self.entries = [(r.date, entry) for r in reports if r not in self.outdated for entry in r.entries]
        self.names = EventNames(self.entries)

    def _load(self, days: set[date]) -> None:
        on_these_days = Q(date__among=[day.isoformat() for day in days])
        versions = EventVersion.objects.filter(on_these_days).select_related("event").order_by("pk")
        events = Event.objects.filter(on_these_days | Q(pk__in=versions.values("event")))
        self._results = results_by_event(events)
        self._events = {(event.date, event.key): event for event in events if not event.deleted}
        self._formerly = {(v.date, name_key(v.name)): v.event for v in versions if not v.event.deleted}
        self._past = defaultdict(list)
        for event in events:
            if event.deleted:
                self._past[event.date, event.key].append((event.players, self._results[event.pk]))
        for version in versions:
            self._past[version.date, name_key(version.name)].append((version.players, results_of(version)))

    def _sort(self, report: EventReport) -> None:
        called = report.date, name_key(report.name)
        event, was_stored_once = self._events.get(called), self._was_stored_once(report)
        if not event and not was_stored_once:
            event = self._under_another_name(report)
            if event:
                self.renamed.append((report.name, event.name))
        stored = self._results[event.pk] if event else []
        if event and self._is_within(report, event.players, stored):
            self.unchanged.append(report)
        elif was_stored_once:
            self.outdated.append(report)
        else:
            report_repeats(report.entries, self.accounts, {r.account for r in stored}, self._problems)
            if event:
                self._extend(event, report, stored)
            else:
                self.new.append(report)

    def _under_another_name(self, report: EventReport) -> Event | None:
        """Finds an event that was renamed on its page, or one of that day with the very same results."""
        unclaimed = [event for called, event in self._events.items() if called not in self._in_file]
        former = self._formerly.get((report.date, name_key(report.name)))
        if former in unclaimed:
            return former
        for event in unclaimed:
            stored = self._results[event.pk]
            is_alike = event.date == report.date and 1 < len(stored) == len(report.entries)
            if is_alike and self._is_within(report, event.players, stored):
                report_repeats(report.entries, self.accounts, (), self._problems)
                return event
        return None

    def _was_stored_once(self, report: EventReport) -> bool:
        return any(
            len(results) == len(report.entries) and self._is_within(report, players, results)
            for players, results in self._past[report.date, name_key(report.name)]
        )

    def _is_within(self, report: EventReport, players: int | None, results: list[StoredResult]) -> bool:
        if any(entry.player_id not in self._ever_stored for entry in report.entries):
            return False
        reported = _comparable(as_results(report.entries, self._ever_stored))
        fits = report.players in (None, players or len(results))
        return fits and len(reported) == len(report.entries) and reported <= _comparable(results)

    def _extend(self, event: Event, report: EventReport, stored: list[StoredResult]) -> None:
        added = self._unknown_entries(report.entries, stored)
        players, rows = event.players or report.players, len(stored) + len(added)
        if report.players not in (None, players):
            problem = f"the stored event has {players} players; {HOW_TO_CHANGE}"
            self._problems.add(report.entries[0].row, "event_players", report.players, problem)
        elif players and players < rows:
            problem = f"with those stored, the event would have {rows} results, but only {players} players"
            self._problems.add((added or report.entries)[-1].row, "event", report.name, problem)
        if added or players != event.players:
            self.extended.append(Extension(event, players, added))
        else:
            self.unchanged.append(report)

    def _unknown_entries(self, entries: list[Entry], stored: list[StoredResult]) -> list[Entry]:
        accounts = [self.accounts[entry.player_id] for entry in entries if entry.player_id in self.accounts]
        people = people_of({*accounts, *(result.account for result in stored)})
        by_account = {result.account: result for result in stored}
        by_person = {people[result.account]: result for result in stored}
        unknown = []
        for entry in entries:
            account = self.accounts.get(entry.player_id)
            known = None if account is None else by_account.get(account) or by_person.get(people[account])
            if known is None:
                unknown.append(entry)
            elif (name_key(known.faction), known.tally) != (name_key(entry.faction), entry.tally):
                problem = (
                    f"a different result is stored ({known.faction}: wins {known.wins}, "
                    f"draws {known.draws}, losses {known.losses}); {HOW_TO_CHANGE}"
                )
                self._problems.add(entry.row, "player_id", entry.player_id, problem)
        return unknown


def _comparable(results: Iterable[StoredResult]) -> set[StoredResult]:
    return {result._replace(faction=name_key(result.faction)) for result in results}
