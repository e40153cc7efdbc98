from math import exp, isfinite, log

import numpy as np
from pytest import approx

from ratings.core import glicko2

SCALE = 173.7178


def test_glickmans_worked_example():
    phi = 200 / SCALE
    games = [
        ((rating - 1500) / SCALE, rd / SCALE, score)
        for rating, rd, score in [(1400, 30, 1), (1550, 100, 0), (1700, 300, 0)]
    ]
    expected = [glicko2.expected_score(0, mu, opponent_phi) for mu, opponent_phi, _ in games]
    v = 1 / sum(glicko2.information(e, game[1]) for e, game in zip(expected, games, strict=True))
    surprise = sum(glicko2.surprise(game[2], e, game[1]) for e, game in zip(expected, games, strict=True))

    sigma = glicko2.new_volatility(phi, 0.06, v * surprise, v, tau=0.5)
    new_phi = glicko2.new_phi(phi, sigma, v)

    assert 1500 + SCALE * glicko2.mu_change(new_phi, surprise) == approx(1464.06, abs=0.02)
    assert SCALE * new_phi == approx(151.52, abs=0.02)
    assert sigma == approx(0.05999, abs=1e-5)


def test_the_volatility_solver_ends_on_the_input_that_stalls_others():
    phi, sigma, delta, v = 1.6120769827184547, 1.0902101511891367, 19.070260525665084, 25.99074482989495

    found = glicko2.new_volatility(phi, sigma, delta, v, tau=0.5)

    # The paper's equation is the slope of this posterior, so a grid search must find the same peak.
    x = np.linspace(-5, 5, 200_001)
    variance = phi**2 + v + np.exp(x)
    posterior = -((x - log(sigma**2)) ** 2) / 0.5**2 - np.log(variance) - delta**2 / variance
    assert isfinite(found)
    assert found == approx(exp(x[posterior.argmax()] / 2), abs=1e-3)


def test_no_gap_overflows():
    assert glicko2.expected_score(1e6, 0, 1) == 1
    assert glicko2.expected_score(0, 1e6, 1) == 0
