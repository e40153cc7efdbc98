"""What each constant of a rule set means, and the range in which it is safe."""

from typing import NamedTuple

from ratings.core import team_skill
from ratings.core.rating_models import AnyRules
from ratings.core.rules import Rules


class Parameter(NamedTuple):
    """A switch has no range."""

    meaning: str
    low: float | None = None
    high: float | None = None


def _seed_signal(name: str, words: str) -> dict[str, Parameter]:
    return {
        f"seed_{name}_weight": Parameter(f"How much {words} counts in a seed.", 0, 2),
        f"seed_{name}_half": Parameter(f"The number of matches at which {words} is half trusted.", 0.1, 1000),
    }


_SHARED = (
    "provisional_matches",
    "exiles_weight",
    "assists_weight",
    "survival_weight",
    "damage_weight",
    "max_survival",
)
_TEAM_SKILL = {
    name: Parameter(meaning, *team_skill.BOUNDS.get(name, ()))
    for name, meaning in team_skill.EXPLANATIONS.items()
}
_GLICKO = {
    **{name: _TEAM_SKILL[name] for name in _SHARED},
    "centre": Parameter("The rating of a new player with no levels.", 0, 10_000),
    "start_bonus": Parameter("The points that full levels add to a starting rating.", 0, 1000),
    "rank_share": Parameter("The share of those points that comes from Mage Rank.", 0, 1),
    "full_rank": Parameter("The Mage Rank that earns all of its share.", 2, 1000),
    "mastery_share": Parameter("The share of those points that comes from class mastery.", 0, 1),
    "full_mastery": Parameter("The class mastery that earns all of its share.", 2, 1000),
    "start_rd": Parameter("How unsure a new player's rating is.", 10, 1000),
    "start_volatility": Parameter("How erratic a new player is taken to be.", 0.001, 0.5),
    "seed_range": Parameter("The furthest that a seed can be from the centre.", 0, 1000),
    "seed_gain": Parameter("How quickly the signals push a seed towards that limit.", 0, 20),
    **_seed_signal("win_loss", "the record of wins and losses"),
    **_seed_signal("impact", "mean impact"),
    **_seed_signal("royale", "Battle Royale placing"),
    **_seed_signal("progression", "level progress"),
    "scale": Parameter("The rating points in one unit of Glicko-2's own scale.", 50, 1000),
    "tau": Parameter("How fast volatility may change.", 0.05, 2),
    "max_volatility": Parameter("The cap on volatility.", 0.001, 0.5),
    "min_rd": Parameter("The lowest RD. A higher one keeps regulars' ratings moving faster.", 1, 1000),
    "max_rd": Parameter("The highest RD, which time away leads back to.", 10, 1000),
    "weekly_rd_growth": Parameter("How much RD a week without a match adds, in quadrature.", 0, 500),
    "draw_score": Parameter("The score for a draw, where a win is 1 and a loss is 0.", 0.01, 0.99),
    "owed_slope": Parameter(
        "The extra impact expected for each span of rating above the lobby's mean.", 0, 5
    ),
    "owed_span": Parameter("That span, in points.", 10, 5000),
    "min_owed": Parameter("The least impact that is expected of anyone.", 0, 5),
    "max_owed": Parameter("The most impact that is expected of anyone.", 0, 5),
    "bonus_scale": Parameter("The bonus for each unit of impact above what was expected.", 0, 200),
    "max_bonus": Parameter("The most that the bonus can add or take.", 0, 200),
    "team_expectation": Parameter("Expect a result from the side's mean rating, not the player's own."),
    "leavers_lose": Parameter("A leaver takes a full loss, whoever won."),
}


def parameters_of(rules: AnyRules) -> dict[str, Parameter]:
    described = _GLICKO if isinstance(rules, Rules) else _TEAM_SKILL
    return {name: described[name] for name in rules._fields}


def contradictions(rules: AnyRules) -> dict[str, str]:
    """By field: values that are each in range, but not together."""
    if not isinstance(rules, Rules):
        return {}
    ordered = [
        ("min_rd", "start_rd"),
        ("start_rd", "max_rd"),
        ("min_owed", "max_owed"),
        ("start_volatility", "max_volatility"),
    ]
    return {
        low: f"This cannot be above {high}."
        for low, high in ordered
        if getattr(rules, low) > getattr(rules, high)
    }
