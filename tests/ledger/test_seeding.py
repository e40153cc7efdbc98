from datetime import timedelta
from math import tanh

import pytest
from pytest import approx

from ratings.core.records import Appearance, LevelReport
from ratings.core.rules import PUBLISHED
from ratings.core.seeding import Origins, starting_point
from tests.support.history import T0
from tests.support.records import match

DAY = timedelta(days=1)
LEVELS = {1: [LevelReport(T0, 1, 1), LevelReport(T0 + 10 * DAY, 15, 4), LevelReport(T0 + 20 * DAY, 30, 10)]}


@pytest.mark.parametrize(
    ("rank", "mastery", "rating"),
    [(30, 10, 1075), (15, 4, 1031.72), (None, None, 1000), (900, 50, 1075), (30, None, 1045)],
)
def test_starting_points(rank, mastery, rating):
    assert starting_point(rank, mastery, PUBLISHED).standing(PUBLISHED)[:4] == approx(
        (rating, 200, 0.06, 0), abs=0.005
    )


@pytest.mark.parametrize(
    ("first_match", "rating"),
    [(T0 - DAY, 1000), (T0 + 10 * DAY, 1031.72), (T0 + 19 * DAY, 1031.72), (None, 1075)],
)
def test_a_start_uses_the_levels_at_the_first_match(first_match, rating):
    assert Origins(PUBLISHED, LEVELS).of(1, first_match).rating == approx(rating, abs=0.005)


def test_a_seed_uses_the_levels_at_the_cutover():
    origins = Origins(PUBLISHED, LEVELS, T0 + 15 * DAY, [match([1], [2])])
    assert origins.of(1, T0 + 30 * DAY).mage_rank == 15


def test_one_win_seeds_by_the_formula():
    origins = Origins(PUBLISHED, {}, T0 + DAY, [match([1], [2])])
    assert origins.of(1, None).rating == approx(1000 + 75 * tanh(2 * 0.40 / 11))


def test_battle_royale_counts_rivals_outlasted_and_not_teammates_or_exiles():
    placements = {1: 2, 2: 2, 3: 1, 4: 5, 5: 6, 6: 7}
    humans = tuple(
        Appearance(player, placement=place, exiles=player * 9) for player, place in placements.items()
    )
    origins = Origins(PUBLISHED, {}, T0 + DAY, [match([], [], None, mode="battle_royale", humans=humans)])
    assert origins.of(1, None).rating == approx(1000 + 75 * tanh(2 * 0.10 * (2 * 3 / 4 - 1) / 11))


@pytest.mark.parametrize(
    "facts", [{"mode": "custom"}, {"mode": "free_for_all"}, {"voided": True}, {"winner": None}]
)
def test_other_history_leaves_the_starting_point(facts):
    origin = Origins(PUBLISHED, LEVELS, T0 + DAY, [match([1], [2])._replace(**facts)]).of(1, None)
    assert (origin.rating, origin.signals) == (1075, ())
