"""Defining seasons and their periods, and locking a period."""

from collections.abc import Collection
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from django.utils import timezone

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.errors import Conflict, Refusal
from ratings.core.event_calendar import Span, divided, named_half_year
from ratings.events.calendar import Calendar
from ratings.events.factions import rates_in
from ratings.ledger.generations import ratings_lock
from ratings.models import Period, Season


class SeasonPlan(NamedTuple):
    name: str
    span: Span
    patches: Collection[date]
    rounding_step: Decimal


def define_season(actor: Actor, plan: SeasonPlan, replacing: date | None = None) -> Season:
    """A new season, or new terms for the one that holds the day `replacing`."""
    with ratings_lock():
        season = Calendar().season_on(replacing) if replacing else Season()
        before = f" Before: {_described(season)}" if season.pk else ""
        _require_room(plan, season)

        spans = divided(plan.span, plan.patches)
        locked = list(season.periods.exclude(locked_at=None)) if season.pk else []
        for period in locked:
            if period.span not in spans or plan.rounding_step != season.rounding_step:
                raise Conflict(f"This would change the locked period {period}. Unlock it first.")
            spans.remove(period.span)

        season.name, season.rounding_step = plan.name, plan.rounding_step
        season.first_day, season.last_day = plan.span
        season.save()
        season.periods.filter(locked_at=None).delete()
        Period.objects.bulk_create(Period(season=season, first_day=s.first, last_day=s.last) for s in spans)
        audit(actor, "Defined a season", season, _described(season) + before)
    return season


def remove_season(actor: Actor, day: date) -> None:
    """The season's days go back to the half-years. No event is touched."""
    with ratings_lock():
        season = Calendar().season_on(day)
        if not season.pk:
            raise Refusal(f"{season} is a default season, so there is nothing to remove.")
        if locked := season.periods.exclude(locked_at=None).first():
            raise Conflict(f"The period {locked} is locked. Unlock it first.")
        audit(actor, "Removed a season", detail=_described(season))
        season.delete()


def lock_period(actor: Actor, span: Span) -> None:
    with ratings_lock():
        period = _period_as_seen(span)
        if period.locked_at:
            raise Conflict(f"The period {period} is locked already.")
        [rates] = rates_in([period])
        if not any(tally.games for tally in rates.played.values()):
            raise Refusal(f"The period {period} has no games, so it has no win rates to freeze.")
        period.season.save()  # a default season is stored from here on
        period.locked_at, period.frozen = timezone.now(), rates.played
        period.save()
        audit(actor, "Locked a period", period.season, str(period))


def unlock_period(actor: Actor, span: Span) -> None:
    with ratings_lock():
        period = _period_as_seen(span)
        if not period.locked_at:
            raise Conflict(f"The period {period} is not locked.")
        [rates] = rates_in([period])
        detail = str(period)
        if rates.changed_since_lock:  # these records could not be worked out again
            frozen = ", ".join(f"{faction.name} {faction.tally}" for faction in rates.factions)
            detail += f". Frozen wins, draws and losses were: {frozen}"
        period.locked_at = period.frozen = None
        period.save()
        audit(actor, "Unlocked a period", period.season, detail)


def _period_as_seen(span: Span) -> Period:
    period = Calendar().period_on(span.first)
    if period.span != span:
        raise Conflict(f"That period now runs from {period}. Look at it again first.")
    return period


def _require_room(plan: SeasonPlan, season: Season) -> None:
    first, last = plan.span
    if last < first:
        raise Refusal("The season ends before it starts.")
    for day in plan.patches:
        if not plan.span.holds(day):
            raise Refusal(f"The patch of {day} is outside the season.")
    others = Season.objects.exclude(pk=season.pk)
    if other := others.filter(first_day__lte=last, last_day__gte=first).first():
        raise Conflict(f"These days overlap {other}, which runs from {other.first_day} to {other.last_day}.")
    # An export tells seasons apart by name alone.
    namesake = named_half_year(plan.name)
    if others.filter(name=plan.name).exists() or (namesake and not namesake.overlaps(plan.span)):
        raise Conflict(f"Another season is called {plan.name}.")


def _described(season: Season) -> str:
    periods = ", ".join(map(str, season.periods.order_by("first_day")))
    return f"{season}: {periods}; rounding step {float(season.rounding_step):g}."
