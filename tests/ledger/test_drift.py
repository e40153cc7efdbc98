from datetime import timedelta

import numpy as np
from pytest import approx

from ratings.core.adjustments import Adjustments
from ratings.core.catalogue import model_of
from ratings.core.drift import DaySummaries
from ratings.core.ledger import LINE, Lines, microseconds
from ratings.core.rules import PUBLISHED
from tests.support.history import T0

DAY = timedelta(days=1)


def line(player, rating, at, matches=1):
    terms = np.zeros(1, LINE)
    terms[["player", "number", "rating_after", "rd_after"]] = (player, matches, rating, 100)
    return terms, [0], [microseconds(at)], [""]


def summarise_days(ledger, first, last, rules, adjustments):
    summaries = DaySummaries(first, last, rules, adjustments)
    summaries.add(Lines(*map(np.concatenate, zip(*ledger, strict=True))))
    return summaries.finish()


def test_a_day_summarises_each_active_players_last_rating():
    ledger = [line(1, 500, T0), line(1, 900, T0, 2), line(2, 1000, T0), line(3, 1400, T0, matches=8)]
    (day,) = summarise_days(ledger, T0.date(), T0.date(), model_of(PUBLISHED), Adjustments())
    assert (day.players, day.mean_rating, day.p25, day.median, day.p75) == approx((3, 1100, 950, 1000, 1200))
    assert day.provisional_share == approx(2 / 3)
    assert day.mean_rd == approx((100**2 + 34**2 * 4 / 168) ** 0.5)


def test_days_with_nobody_active_have_no_summary():
    ledger = [line(1, 900, T0), line(2, 1100, T0 + 100 * DAY)]
    days = summarise_days(ledger, T0.date(), (T0 + 101 * DAY).date(), model_of(PUBLISHED), Adjustments())
    assert [(day.day - T0.date()).days for day in days] == [*range(30), 100, 101]
