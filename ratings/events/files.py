"""The events file, one row per player at an event, and the same rows as typed for a single event."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

from django.utils import timezone
from more_itertools import map_reduce

from elefrac_admin.tablefile.layout import Day, Layout, Name, Number, PlayerId, Text
from elefrac_admin.tablefile.problems import Problems
from elefrac_admin.tablefile.reader import Row, TableFile
from ratings.core.event_points import Tally
from ratings.core.event_reports import (
    MAX_EVENT_PLAYERS,
    MAX_GAMES,
    Entry,
    EventReport,
    name_key,
    usual_spelling,
)
from ratings.core.labels import LabelKind, Relabel
from ratings.core.reports import FURTHEST_AHEAD

RESULTS_TABLE = Layout(
    "results",
    (
        PlayerId("player_id", required=True),
        Name("player_name"),
        Text("faction", required=True),
        Number("wins", 0, MAX_GAMES, required=True),
        Number("draws", 0, MAX_GAMES),
        Number("losses", 0, MAX_GAMES, required=True),
    ),
)
EVENTS_FILE = Layout(
    "events",
    (
        Text("event", required=True),
        Day("date", required=True),
        Number("event_players", 1, MAX_EVENT_PLAYERS),
        *RESULTS_TABLE.columns,
    ),
)


def read_events(file: TableFile, relabel: Relabel) -> list[EventReport]:
    """What the rows contradict among themselves is left in `file.problems`."""
    events = map_reduce(file.rows(), lambda row: (row.values["date"], name_key(row.values["event"])))
    for (day, _), rows in events.items():
        if is_too_far_ahead(day):
            problem = "this is more than a day ahead; check the year and the date order"
            file.problems.add(rows[0].number, "date", day.isoformat(), problem)
    return [
        EventReport(
            relabel(LabelKind.EVENT, usual_spelling(Counter(row.values["event"] for row in rows))),
            day,
            _stated_players(rows, file.problems),
            [entry_of(row, relabel) for row in rows],
        )
        for (day, _), rows in sorted(events.items())
    ]


def is_too_far_ahead(day: date) -> bool:
    """Tomorrow is allowed, because it may have begun where the event is held."""
    return day > timezone.localdate() + FURTHEST_AHEAD


def entry_of(row: Row, relabel: Relabel) -> Entry:
    cells = row.values
    tally = Tally(cells["wins"], cells.get("draws", 0), cells["losses"])
    faction = relabel(LabelKind.FACTION, cells["faction"])
    return Entry(row.number, cells["player_id"], cells.get("player_name"), faction, tally)


def _stated_players(rows: Sequence[Row], problems: Problems) -> int | None:
    stated = [(row.number, row.values["event_players"]) for row in rows if "event_players" in row.values]
    if not stated:
        return None
    first_row, players = stated[0]
    for row, claimed in stated:
        if claimed != players:
            problems.add(row, "event_players", claimed, f"row {first_row} gives this event {players}")
            return players
    if players < len(rows):
        problems.add(first_row, "event_players", players, f"expected at least {len(rows)}, the event's rows")
    return players
