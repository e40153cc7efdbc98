"""A game's own backend. Its rating is written from Glickman's paper and the game's published rules."""

import runpy
from collections import defaultdict
from math import exp, log, pi, sqrt
from pathlib import Path
from statistics import fmean

EXAMPLE = runpy.run_path(str(Path(__file__).parents[2] / "docs/examples/game_server.py"))
SCALE, TAU = 173.7178, 0.5


def clamp(value, low, high):
    return max(low, min(high, value))


def volatility_after(phi, sigma, delta, v):
    """Finds the root of the paper's step 5 by bisection."""

    def f(x):
        spread = phi**2 + v + exp(x)
        return exp(x) * (delta**2 - spread) / (2 * spread**2) - (x - log(sigma**2)) / TAU**2

    low, high = log(sigma**2) - 5, log(sigma**2) + 5
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if f(middle) > 0 else (low, middle)
    return min(0.1, exp(low / 2))


class Formula:
    """Each of `without` leaves one part of the rules out."""

    def __init__(self, *without):
        self.without = without
        self.players = defaultdict(lambda: (1000.0, 200.0, 0.06, None))

    def rate(self, winners, losers, exiles, week):
        """Returns the ratings afterwards."""
        before = {who: self._going_in(who, week) for who in (*winners, *losers)}
        sizes = sorted([len(winners), len(losers)])
        weight = 1 if "weight" in self.without else sizes[0] / sizes[1]
        lobby_mean = fmean(rating for rating, _, _ in before.values())
        for side, other, score in ((winners, losers, 1), (losers, winners, 0)):
            g = 1 / sqrt(1 + 3 * fmean((before[who][1] / SCALE) ** 2 for who in other) / pi**2)
            for who in side:
                rating, rd, sigma = before[who]
                own = fmean(before[mate][0] for mate in side) if "own rating" in self.without else rating
                expected = 1 / (1 + exp(-g * (own - fmean(before[one][0] for one in other)) / SCALE))
                v = 1 / (g**2 * expected * (1 - expected))
                sigma = volatility_after(rd / SCALE, sigma, v * g * (score - expected), v)
                rd = clamp(SCALE / sqrt(1 / ((rd / SCALE) ** 2 + sigma**2) + 1 / v), 85, 200)
                impact = 0.45 * exiles[who] / fmean(exiles.values()) + 0.55
                bonus = 10 * (impact - clamp(1 + 0.5 * (rating - lobby_mean) / 400, 0.4, 2))
                bonus = (
                    0 if "bonus" in self.without else bonus if "cap" in self.without else clamp(bonus, -5, 5)
                )
                rating += weight * (rd**2 / SCALE * g * (score - expected) + bonus)
                self.players[who] = (round(rating) if "decimals" in self.without else rating, rd, sigma, week)
        return {who: self.players[who][0] for who in before}

    def _going_in(self, who, week):
        rating, rd, sigma, last_week = self.players[who]
        if last_week is not None and "growth" not in self.without:
            rd = min(200, sqrt(rd**2 + 34**2 * (week - last_week)))
        return rating, rd, sigma
