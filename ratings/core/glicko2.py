"""Textbook Glicko-2 on its internal scale.

Step numbers are those of Mark Glickman's "Example of the Glicko-2 system". The game's own
rules are a separate layer, in `glicko.formulas`.
"""

from math import exp, log, pi, sqrt

TOLERANCE = 1e-6
MAX_ITERATIONS = 100
# A certain result carries no information, and the variance of step 3 would be infinite.
LEAST_INFORMATION = 1e-12


def g(phi: float) -> float:
    """Says how much an opponent's uncertainty discounts a game."""
    return 1 / sqrt(1 + 3 * phi * phi / (pi * pi))


def expected_score(mu: float, opponent_mu: float, opponent_phi: float) -> float:
    advantage = g(opponent_phi) * (mu - opponent_mu)
    odds = exp(-abs(advantage))  # never overflows, however wide the gap
    return 1 / (1 + odds) if advantage >= 0 else odds / (1 + odds)


def information(expected: float, opponent_phi: float) -> float:
    """Step 3: one game's share of 1 / v."""
    discount = g(opponent_phi)
    return max(LEAST_INFORMATION, discount * discount * expected * (1 - expected))


def surprise(score: float, expected: float, opponent_phi: float) -> float:
    """Step 4: one game's share of delta / v."""
    return g(opponent_phi) * (score - expected)


def new_volatility(phi: float, sigma: float, delta: float, v: float, tau: float) -> float:
    """Step 5, by the Illinois method. Both loops are bounded: rounding can stall either one."""
    prior = log(sigma * sigma)
    spread = phi * phi + v
    excess = delta * delta - spread

    a = prior
    if excess > 0:
        b = log(excess)
    else:
        b = prior - tau
        for _ in range(MAX_ITERATIONS):
            if _f(b, excess, spread, prior, tau) >= 0:
                break
            b -= tau

    f_a, f_b = _f(a, excess, spread, prior, tau), _f(b, excess, spread, prior, tau)
    for _ in range(MAX_ITERATIONS):
        if abs(b - a) <= TOLERANCE or f_a == f_b:
            break
        c = a + (a - b) * f_a / (f_b - f_a)
        f_c = _f(c, excess, spread, prior, tau)
        if f_c * f_b <= 0:
            a, f_a = b, f_b
        else:
            f_a /= 2
        b, f_b = c, f_c
    return exp(a / 2)


def _f(x: float, excess: float, spread: float, prior: float, tau: float) -> float:
    e_x = exp(x)
    return e_x * (excess - e_x) / (2 * (spread + e_x) * (spread + e_x)) - (x - prior) / (tau * tau)


def new_phi(phi: float, sigma: float, v: float) -> float:
    """Steps 6 and 7: the deviation grows by the new volatility, then shrinks by the games."""
    return 1 / sqrt(1 / (phi * phi + sigma * sigma) + 1 / v)


def mu_change(phi: float, total_surprise: float) -> float:
    """Step 7, with the new deviation."""
    return phi * phi * total_surprise
