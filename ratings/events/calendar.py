"""The season and period of any day: those that admins defined, and half-years everywhere else."""

from datetime import date

from django.utils import timezone
from more_itertools import map_reduce

from ratings.core.event_calendar import default_name, default_season
from ratings.models import Event, Period, Season


class Calendar:
    """A default season and its one period are unsaved rows, so that nothing has to be set up."""

    def __init__(self) -> None:
        stored = Period.objects.select_related("season").order_by("first_day")
        self._defined = map_reduce(stored, lambda period: period.season)

    def season_on(self, day: date) -> Season:
        for season in self._defined:
            if season.span.holds(day):
                return season
        span = default_season(day, (season.span for season in self._defined))
        return Season(name=default_name(span), first_day=span.first, last_day=span.last)

    def periods_of(self, season: Season) -> list[Period]:
        if season.pk:
            return self._defined[season]
        return [Period(season=season, first_day=season.first_day, last_day=season.last_day)]

    def period_on(self, day: date) -> Period:
        return next(period for period in self.periods_of(self.season_on(day)) if period.span.holds(day))

    def seasons(self, *also_on: date) -> list[Season]:
        """Lists the seasons that are defined, have an event or hold one of these days, oldest first."""
        days = [*Event.objects.counting().values_list("date", flat=True).distinct(), *also_on]
        found = {season.first_day: season for season in [*self._defined, *map(self.season_on, days)]}
        return [found[day] for day in sorted(found)]


def latest_event_day() -> date:
    days = Event.objects.counting().order_by("date").values_list("date", flat=True)
    return days.last() or timezone.localdate()
