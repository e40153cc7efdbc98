"""What importing and editing an event share. Writers hold `ratings_lock`."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from django.db.models import QuerySet

from elefrac_admin.db.bulk import insert_rows
from elefrac_admin.tablefile.problems import Problems
from ratings.core.event_points import Tally
from ratings.core.event_reports import Entry
from ratings.models import Event, EventResult, EventVersion
from ratings.players.identities import people_of


class StoredResult(NamedTuple):
    account: int
    faction: str
    wins: int
    draws: int
    losses: int

    @property
    def tally(self) -> Tally:
        return Tally(self.wins, self.draws, self.losses)


def results_by_event(events: QuerySet[Event]) -> dict[int, list[StoredResult]]:
    found = defaultdict(list)
    rows = EventResult.objects.filter(event__in=events).order_by("pk")
    for event, *result in rows.values_list("event", *StoredResult._fields):
        found[event].append(StoredResult(*result))
    return found


def results_of(source: Event | EventVersion) -> list[StoredResult]:
    if isinstance(source, EventVersion):
        return [StoredResult(*result) for result in source.results]
    return results_by_event(Event.objects.filter(pk=source.pk))[source.pk]


def as_results(entries: Iterable[Entry], accounts: Mapping[str, int]) -> list[StoredResult]:
    return [StoredResult(accounts[entry.player_id], entry.faction, *entry.tally) for entry in entries]


def add_results(event: Event, results: Iterable[StoredResult]) -> None:
    insert_rows(EventResult, ("event", *StoredResult._fields), [(event.pk, *result) for result in results])


def keep_version(event: Event) -> None:
    """Call it before changing a stored event."""
    EventVersion.objects.create(
        event=event, name=event.name, date=event.date, players=event.players, results=results_of(event)
    )


def report_repeats(
    entries: Sequence[Entry], accounts: Mapping[str, int], stored: Collection[int], problems: Problems
) -> None:
    """Nobody plays an event twice. Accounts that were merged after both were `stored` may stay."""
    people = people_of([accounts[entry.player_id] for entry in entries if entry.player_id in accounts])
    seen: dict[object, list[Entry]] = defaultdict(list)
    for entry in entries:
        account = accounts.get(entry.player_id)
        earlier = seen[entry.player_id if account is None else people[account]]
        for other in earlier:
            other_account = accounts.get(other.player_id)
            if other_account == account or not (account in stored and other_account in stored):
                alias = "" if other.player_id == entry.player_id else ", under another of their ids"
                problem = f"this player is already in the event, in row {other.row}{alias}"
                problems.add(entry.row, "player_id", entry.player_id, problem)
                break
        earlier.append(entry)
