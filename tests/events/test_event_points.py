from datetime import date, timedelta
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ratings.core.event_calendar import Span, default_name, default_season, divided
from ratings.core.event_points import (
    EventRules,
    Tally,
    counted_and_dropped,
    event_score,
    expected_wins,
    places,
    points_per_win,
    size_multiplier,
    win_rate,
)

RULES, UNROUNDED = EventRules(), EventRules(rounding_step=Fraction(0))


def test_a_win_rate_of_51_02_percent_pays_40_a_win():
    assert points_per_win(Fraction("0.5102"), RULES) == 40


def test_unrounded_it_pays_39_2_and_two_wins_and_a_draw_score_98():
    per_win = points_per_win(win_rate(Tally(wins=25, losses=24), UNROUNDED), UNROUNDED)  # 51.02%
    assert per_win == Fraction("39.2")
    assert event_score(Tally(wins=2, draws=1, losses=2), per_win, 20, UNROUNDED) == 98


def test_three_wins_at_60_percent_among_82_players_score_120():
    assert event_score(Tally(wins=3, losses=2), points_per_win(Fraction("0.6"), RULES), 82, RULES) == 120


def test_a_draw_is_half_a_win_in_a_win_rate():
    assert win_rate(Tally(wins=2, draws=3, losses=5), RULES) == Fraction("0.35")


@pytest.mark.parametrize(
    ("rate", "wins"),
    [
        ("0.4499", "2"),
        ("0.45", "2.5"),  # rounding a half to even would give 2
        ("0.55", "3"),
        ("0.15", "1"),
        ("0.0499", "0.5"),
        ("0", "0.5"),
        ("1", "5"),
    ],
)
def test_expected_wins_go_to_the_nearest_half_with_halves_up_and_never_below_a_half(rate, wins):
    assert expected_wins(Fraction(rate), RULES) == Fraction(wins)


def test_the_rounding_step_is_a_parameter():
    assert expected_wins(Fraction("0.46"), EventRules(rounding_step=Fraction(1, 4))) == Fraction("2.25")
    assert points_per_win(Fraction(0), UNROUNDED) == 200


@pytest.mark.parametrize(
    ("fewest", "most", "multiplier"),
    [(1, 16, "0.9"), (17, 32, "1"), (33, 64, "1.1"), (65, 128, "1.2"), (129, 10**6, "1.3")],
)
def test_size_multipliers(fewest, most, multiplier):
    assert size_multiplier(fewest, RULES) == size_multiplier(most, RULES) == Fraction(multiplier)


def test_play_off_games_score_like_any_other():
    assert event_score(Tally(wins=8, losses=1), Fraction(40), 20, RULES) == 320


def test_four_events_count_and_none_twice():
    scores = ["a1", "b1", "a2", "c1", "d1", "e1"]
    split = counted_and_dropped(scores, lambda score: score[0], RULES)
    assert split == (["a1", "b1", "c1", "d1"], ["a2", "e1"])


def test_equal_scores_share_a_place():
    assert places([5, 9, 5, 1]) == [2, 1, 2, 4]


@pytest.mark.parametrize(
    ("day", "name"),
    [
        ("2026-01-01", "2026 H1"),
        ("2026-06-30", "2026 H1"),
        ("2026-07-01", "2026 H2"),
        ("2026-12-31", "2026 H2"),
    ],
)
def test_seasons_are_half_years_by_default(day, name):
    assert default_name(default_season(date.fromisoformat(day), [])) == name


def test_a_default_season_keeps_to_the_days_that_defined_ones_leave():
    defined = [Span(date(2025, 9, 1), date(2026, 1, 31)), Span(date(2026, 4, 1), date(2026, 9, 30))]
    assert default_name(default_season(date(2026, 3, 1), defined)) == "2026-02-01 to 2026-03-31"


@given(st.lists(st.integers(0, 30), max_size=6))
def test_periods_cover_a_season_once_and_each_patch_starts_one(offsets):
    days = [date(2026, 1, 1) + timedelta(days=offset) for offset in range(31)]
    patches = [days[offset] for offset in offsets]
    periods = divided(Span(days[0], days[-1]), patches)
    assert [day for period in periods for day in days if period.holds(day)] == days
    assert {period.first for period in periods} == {days[0], *patches}
