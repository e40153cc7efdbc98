from datetime import timedelta

from pytest import approx

from ratings.core.adjustments import Adjustments
from ratings.core.drift import summarise_days
from ratings.core.records import Standing
from ratings.core.rules import PUBLISHED
from tests.support.history import T0

DAY = timedelta(days=1)


def line(player, rating, at, matches=1):
    return at, player, "", Standing(rating, 100, 0.06, matches, at)


def test_a_day_summarises_each_active_players_last_rating():
    ledger = [line(1, 500, T0), line(1, 900, T0), line(2, 1000, T0), line(3, 1400, T0, matches=8)]
    (day,) = summarise_days(ledger, T0.date(), T0.date(), PUBLISHED, Adjustments())
    assert (day.players, day.mean_rating, day.p25, day.median, day.p75) == approx((3, 1100, 950, 1000, 1200))
    assert day.provisional_share == approx(2 / 3)
    assert day.mean_rd == approx((100**2 + 34**2 * 4 / 168) ** 0.5)


def test_days_with_nobody_active_have_no_summary():
    ledger = [line(1, 900, T0), line(2, 1100, T0 + 100 * DAY)]
    days = summarise_days(ledger, T0.date(), (T0 + 101 * DAY).date(), PUBLISHED, Adjustments())
    assert [(day.day - T0.date()).days for day in days] == [*range(30), 100, 101]
