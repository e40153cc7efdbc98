"""An event's tables and a season's, worked out from the stored results whenever they are asked for."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from fractions import Fraction
from typing import NamedTuple

from django.db.models.functions import Coalesce
from more_itertools import map_reduce

from elefrac_admin.db.locks import read_snapshot
from ratings.core.event_points import Tally, counted_and_dropped, event_score, places
from ratings.events.calendar import Calendar
from ratings.events.factions import FactionRate, PeriodRates, rates_in
from ratings.models import Event, EventResult, Season

EXPORT_COLUMNS = ("season", "player_id", "player_name", "points")


class Person(NamedTuple):
    """The account that a result counts for, after merges."""

    key: int
    player_id: str
    name: str


class Score(NamedTuple):
    event: Event
    person: Person
    faction: FactionRate
    tally: Tally
    points: Fraction

    @property
    def shown_points(self) -> float:
        return float(self.points)


class Placing(NamedTuple):
    score: Score
    raw_place: int
    place: int

    @property
    def person(self) -> Person:
        return self.score.person

    @property
    def places_gained(self) -> int:
        return self.raw_place - self.place


class SeasonLine(NamedTuple):
    place: int
    person: Person
    points: float
    counted: list[Score]
    dropped: list[Score]


def event_table(event: Event, rates: PeriodRates) -> list[Placing]:
    """Places by wins alone and by points, in the order of the points."""
    scores = sorted(_scores([event], [rates]), key=lambda score: (-score.points, score.person.player_id))
    raw = places([float(score.tally.won) for score in scores])
    return list(map(Placing, scores, raw, places([float(score.points) for score in scores])))


def season_table(season: Season, calendar: Calendar) -> list[SeasonLine]:
    events, rules = Event.objects.counting().filter(date__range=season.span), season.rules
    scores = _scores(events, rates_in(calendar.periods_of(season)))
    best_first = sorted(scores, key=lambda score: (-float(score.points), score.event.date, score.event.key))
    lines = []
    for person, own in map_reduce(best_first, lambda score: score.person).items():
        counted, dropped = counted_and_dropped(own, lambda score: score.event.pk, rules)
        total = sum(score.points for score in counted)
        lines.append(SeasonLine(0, person, float(total), counted, dropped))
    lines.sort(key=lambda line: (-line.points, line.person.player_id))
    ranked = zip(lines, places([line.points for line in lines]), strict=True)
    return [line._replace(place=place) for line, place in ranked]


def export_rows(on: date | None = None) -> list[Sequence[object]]:
    """A header, then the season that holds this day, or else every season."""
    with read_snapshot():
        calendar = Calendar()
        rows = [
            (season.name, line.person.player_id, line.person.name, line.points)
            for season in ([calendar.season_on(on)] if on else calendar.seasons())
            for line in season_table(season, calendar)
        ]
    return [EXPORT_COLUMNS, *rows]


def _scores(events: Iterable[Event], periods: Sequence[PeriodRates]) -> Iterator[Score]:
    by_key = {event.pk: event for event in events}
    results = EventResult.objects.filter(event__among=by_key).values_list(
        "event",
        Coalesce("account__merged_into", "account"),
        Coalesce("account__merged_into__external_id", "account__external_id"),
        Coalesce("account__merged_into__name", "account__name"),
        "faction",
        "wins",
        "draws",
        "losses",
    )
    for event_key, rows in map_reduce(results, lambda row: row[0]).items():
        event = by_key[event_key]
        rates = next(rates for rates in periods if rates.period.span.holds(event.date))
        for _, key, player_id, name, spelling, *record in rows:
            faction, tally = rates.of(spelling), Tally(*record)
            points = event_score(tally, faction.points_per_win, event.players or len(rows), rates.rules)
            yield Score(event, Person(key, player_id, name), faction, tally, points)
