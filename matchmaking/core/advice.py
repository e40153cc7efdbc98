"""Whether the live rating works, and whether other rules would do better, in words about games.

Every shipped rule set is tried, and one that is fitted on the first 60%. Each is set against the live rules,
match by match, on matches that it was not fitted on. The more are tried, the clearer a win has to be.

Credits move nobody's rating, so where the games support some they are advised first, unless other rules
clearly do better still.
"""

from collections.abc import Mapping
from enum import StrEnum
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from matchmaking.core.advantages import games_in, measure, supported_credits
from ratings.core import scoring
from ratings.core.catalogue import AnyRules, model_of
from ratings.core.conditions import RUN, SUSPICIOUS_SHARE
from ratings.core.credits import NO_CREDITS, Credits
from ratings.core.fitting import History, training_size
from ratings.core.ledger import Array
from ratings.core.records import Winner

LEAST_DECIDED = 100
WITH_CREDITS = "your rating with credits"
# The chance of advising a switch for nothing is kept under this.
FALSE_ALARMS = 0.05
# At first every rating knows nothing, so this share of the matches is not scored.
WARM_UP = 0.2
EVEN_WITHIN, CLEAR_FAVOURITE, LEAST_GAMES_QUOTED = 0.05, 0.6, 10

COIN_FLIPS = (
    "A perfectly balanced game is a coin flip, so favourites who win about half the time are no failure by "
    "themselves. The test is whether other rules can see a favourite where yours cannot."
)


class Verdict(StrEnum):
    TOO_FEW = "too_few"
    SWITCH = "switch"
    FINE = "fine"


class Challenge(NamedTuple):
    """One rule set against the live one. `gain` is in log loss, and `proof` in its standard errors."""

    name: str
    matches: int
    gain: float
    proof: float
    wins: bool


class Finding(NamedTuple):
    """For a switch, the `summary` gives only the reasons, since the rules may have no name yet."""

    verdict: Verdict
    summary: str
    # The name of the challenger to switch to.
    better: str | None = None
    challenges: tuple[Challenge, ...] = ()
    # These are to be added to the live rules, if `WITH_CREDITS` is the better.
    credits: Credits = NO_CREDITS


def count_decided(history: History) -> int:
    return sum(winner != Winner.DRAW for winner in history.winners)


def too_few(decided: int) -> Finding:
    more = LEAST_DECIDED - decided
    summary = (
        f"It is too early to tell. It takes {LEAST_DECIDED} matches with a winner, and you have {decided}: "
        f"{more} more {'is' if more == 1 else 'are'} needed."
    )
    return Finding(Verdict.TOO_FEW, summary)


def weigh(
    history: History,
    live: AnyRules,
    shipped: Mapping[str, AnyRules],
    fitted: Mapping[str, AnyRules],
    live_credits: Credits = NO_CREDITS,
) -> Finding:
    """Each of the `fitted` rules has seen only the first 60% of the history."""
    winners, place = np.array(history.winners), np.arange(len(history))
    decided = winners != Winner.DRAW
    settled = decided & (place >= WARM_UP * len(history))
    unseen = decided & (place >= training_size(len(history)))

    def chances_of_winners(rules: AnyRules, credits: Credits = NO_CREDITS) -> Array:
        chances = history.win_chances(rules, credits=credits)
        return np.maximum(np.where(winners == Winner.SIDE_1, chances, 1 - chances), scoring.LEAST_CHANCE)

    ours = chances_of_winners(live, live_credits)
    theirs = {name: chances_of_winners(rules) for name, rules in {**shipped, **fitted}.items()}
    scored = {name: unseen if name in fitted else settled for name in theirs}
    needed = NormalDist().inv_cdf(1 - FALSE_ALARMS / max(1, len(theirs)))
    challenges = tuple(_challenge(name, np.log(theirs[name] / ours)[scored[name]], needed) for name in theirs)
    # Rules that did better long ago, and no longer do, are no improvement.
    lately = {c.name: np.log(theirs[c.name] / ours)[unseen].sum() for c in challenges if c.wins}
    better = max((name for name in lately if lately[name] > 0), key=lately.__getitem__, default=None)

    credits, early = _credits_for(history, live, live_credits)
    with_credits = ours if credits == live_credits else chances_of_winners(live, credits)
    if np.log(with_credits / ours)[unseen].sum() > 0:
        credited = chances_of_winners(live, early)
        challenges += (_challenge(WITH_CREDITS, np.log(credited / ours)[unseen], needed),)
        if better is None or not _challenge(better, np.log(theirs[better] / credited)[unseen], needed).wins:
            summary = _about_credits(ours[unseen], credited[unseen] if early != live_credits else None)
            return Finding(Verdict.SWITCH, summary, WITH_CREDITS, challenges, credits)
    if better is None:
        return Finding(Verdict.FINE, _about_the_live_rules(ours[settled], len(challenges)), None, challenges)
    summary = _about_better_rules(ours[scored[better]], theirs[better][scored[better]])
    return Finding(Verdict.SWITCH, summary, better, challenges)


def about_one_sided_wins(side_1: int, side_2: int) -> str:
    decided, most = side_1 + side_2, max(side_1, side_2)
    if decided < RUN or most < SUSPICIOUS_SHARE * decided:
        return ""
    return (
        f"Side {1 if side_1 > side_2 else 2} won {most:,} of {decided:,} matches, so the source probably "
        "lists sides by who won. That does no harm: it is not taken for an advantage of that side."
    )


def _credits_for(history: History, live: AnyRules, live_credits: Credits) -> tuple[Credits, Credits]:
    """Returns the credits that all the games support, and those that the first 60% did."""
    if model_of(live).values_parties:
        return live_credits, live_credits
    games = games_in(history.rated(live), live)
    early = games[: training_size(len(history)) - len(history)]
    return supported_credits(measure(games), live_credits), supported_credits(measure(early), live_credits)


def _challenge(name: str, gains: Array, needed: float) -> Challenge:
    if len(gains) < scoring.ENOUGH or gains.std() < 1e-9:
        return Challenge(name, len(gains), 0.0, 0.0, wins=False)
    proof = float(gains.mean() / (gains.std(ddof=1) / sqrt(len(gains))))
    return Challenge(name, len(gains), float(gains.mean()), proof, proof > needed)


def _picked(chances_of_winners: Array) -> float:
    return float(np.mean((1 + np.sign(chances_of_winners - 0.5)) / 2))


def _about_the_live_rules(ours: Array, tried: int) -> str:
    given, won = float(np.maximum(ours, 1 - ours).mean()), scoring.share_estimate(_picked(ours), len(ours))
    lines = [
        f"Keep your rules: none of the {tried} others that we tried did measurably better.",
        f"In {len(ours):,} games, your rating gave its favourites a {given:.0%} chance, and they won "
        f"{won.value:.0%}.",
    ]
    if won.high < given:
        lines.append(
            "So it is surer of itself than it should be, and more games may show what would do better."
        )
    elif won.low <= 0.5:
        lines.append("That is too near a half to prove that it works: your teams may simply be even already.")
    return " ".join(lines)


def _about_credits(ours: Array, credited: Array | None) -> str:
    reason = "Your games show advantages that your rules miss, by more than luck explains. No rating changes."
    if credited is None:
        return reason
    return (
        f"{reason} With credits from the earlier games alone, the favourite won {_picked(credited):.0%} of "
        f"the last {len(ours):,}, against {_picked(ours):.0%} under your rules."
    )


def _about_better_rules(ours: Array, theirs: Array) -> str:
    lines = [
        f"In {len(ours):,} games that it was not tuned on, it judged the teams better "
        "than your rating did, by more than luck explains."
    ]
    even = abs(ours - 0.5) <= EVEN_WITHIN
    lopsided = even & (abs(theirs - 0.5) >= CLEAR_FAVOURITE - 0.5)
    if lopsided.sum() >= LEAST_GAMES_QUOTED:
        lines.append(
            "Of the games that your rating called even, it saw a clear favourite in "
            f"{lopsided.sum() / even.sum():.0%}, "
            f"and that side won {_picked(theirs[lopsided]):.0%} of them."
        )
    for whose, chances in (("Its", theirs), ("Your", ours)):
        lines.append(
            f"{whose} favourites were given {np.maximum(chances, 1 - chances).mean():.0%}, and won "
            f"{_picked(chances):.0%}."
        )
    return " ".join(lines)
