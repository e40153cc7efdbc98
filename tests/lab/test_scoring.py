from math import isfinite, log

import pytest
from pytest import approx

from ratings.core.scoring import Prediction, accuracy, brier, log_loss, log_loss_difference

# The winners were given 0.8, 0.4 and 0.5.
CALLS = [Prediction(0.8, 1), Prediction(0.6, 2), Prediction(0.9, 0), Prediction(0.5, 1)]


def test_figures_worked_by_hand():
    assert log_loss(CALLS).value == approx(-log(0.8 * 0.4 * 0.5) / 3)
    assert brier(CALLS).value == approx((0.04 + 0.36 + 0.25) / 3)
    assert accuracy(CALLS).value == approx(1.5 / 3)
    assert {score(CALLS).n for score in (log_loss, brier, accuracy)} == {3}


def test_a_mean_has_students_interval():
    # Five each of 0.04 and 0.36: the standard error is 0.16 / 3, and tables give t = 2.262.
    found = brier([Prediction(0.8, 1), Prediction(0.6, 2)] * 5)
    assert found == approx((0.2, 0.2 - 2.262 * 0.16 / 3, 0.2 + 2.262 * 0.16 / 3, 10), abs=1e-4)


def test_accuracy_has_wilsons_interval():
    found = accuracy([Prediction(0.7, 1)] * 8 + [Prediction(0.7, 2)] * 2)
    assert found == approx((0.8, 0.4902, 0.9433, 10), abs=1e-4)


def test_one_match_claims_nothing():
    assert brier([Prediction(0.8, 1)]) == approx((0.04, 0, 1, 1))


@pytest.mark.parametrize("calls", [[], [Prediction(0.7, 0)]])
def test_nothing_to_score(calls):
    assert [log_loss(calls), brier(calls), accuracy(calls), log_loss_difference(calls, calls)] == [None] * 4


def test_a_wrong_certainty_is_costly_but_finite():
    found = log_loss([Prediction(1.0, 2), Prediction(0.0, 1)])
    assert found.value > 30
    assert all(map(isfinite, found))


def test_pairing_cancels_the_luck_that_two_models_share():
    better = [Prediction(chance, 1) for chance in (0.2, 0.9, 0.4)]
    worse = [Prediction(chance / 2, 1) for chance, _ in better]
    assert log_loss_difference(better, worse) == approx((-log(2), -log(2), -log(2), 3))


def test_different_matches_cannot_be_paired():
    with pytest.raises(ValueError, match="same matches"):
        log_loss_difference(CALLS, CALLS[1:])
