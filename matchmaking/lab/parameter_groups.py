"""A rule set's parameters by what they do, each under a name in plain words."""

from typing import NamedTuple

from matchmaking.core.rules import BALANCE_PARAMETERS
from matchmaking.lobbies.storage import balance_rules
from ratings.core.parameters import Parameter
from ratings.models import RuleSet, mode_label, team_mode_choices

SIDE_CREDITS = "side_credits"
COMMON = "What communities change most"
# A model has only some of these. The first group is shown open.
GROUPS = {
    COMMON: {
        "short_side_credit": "Credit for a missing player",
        "party_credit": "Credit for a party",
        SIDE_CREDITS: "Credit for side 1",
        "even_chance": "Aim at an even win chance",
        "variety_within": "Mix up recent teammates",
        "leavers_lose": "Leavers take a loss",
        "per_mode": "A rating for each mode",
        "provisional_matches": "Matches until a rating is trusted",
    },
    "More ways to pick teams": {
        "spread_within": "Match the sides player for player",
        "ignore_keep_apart": "Ignore keep-apart pairs",
    },
    "Where a new player starts": {
        "centre": "The middle of the scale",
        "start_rd": "Doubt about a new player",
        "start_bonus": "Head start for full levels",
        "rank_share": "Share from Mage Rank",
        "full_rank": "Full Mage Rank",
        "mastery_share": "Share from class mastery",
        "full_mastery": "Full class mastery",
        "newcomer_offset": "Start below the middle",
        "newcomer_matches": "Matches to catch up halfway",
    },
    "How far a result moves a rating": {
        "min_rd": "Least doubt about a regular",
        "team_expectation": "Judge by the whole team's rating",
        "scale": "Size of the scale",
        "performance_noise": "Luck in one player's game",
        "crowd_noise": "Luck in larger games",
        "toss_up_share": "Games that are toss-ups",
        "match_drift": "Change in skill per match",
        "start_volatility": "How erratic a new player is",
        "max_volatility": "How erratic anyone can be",
        "tau": "How fast that changes",
    },
    "Draws": {
        "draw_score": "What a draw is worth",
        "draw_chance": "How often equal sides draw",
        "draw_learning": "How fast the draw rate is learned",
    },
    "Time away": {
        "weekly_rd_growth": "Doubt added by a week away",
        "max_rd": "Most doubt about anyone",
        "weekly_drift": "Change in skill per week away",
        "rust": "Rustiness",
    },
    "Head count, parties, sides and maps": {
        "head_count": "Worth of an extra player",
        "party_of_2": "Worth of a party of two",
        "party_of_3": "Worth of a party of three",
        "party_of_4": "Worth of a party of four",
        "side_weight": "Trust in a side's record",
        "map_weight": "Trust in a map's record",
    },
    "What counts as playing well": {
        "exiles_weight": "Weight of exiles",
        "assists_weight": "Weight of assists",
        "survival_weight": "Weight of surviving",
        "damage_weight": "Weight of damage",
        "max_survival": "Best survival score",
    },
    "Points for playing well": {
        "bonus_scale": "Size of the bonus",
        "max_bonus": "Largest bonus",
        "owed_slope": "More expected of stronger players",
        "owed_span": "Lead at which that is expected",
        "min_owed": "Least that is expected",
        "max_owed": "Most that is expected",
        "evidence_weight": "Trust in a player's stats",
        "impact_points": "Scale of a player's stats",
        "margin_weight": "Trust in a side's stats",
        "margin_points": "Scale of a side's stats",
        "outlier_points": "Points for standing out",
        "outlier_threshold": "What counts as standing out",
        "max_outlier": "Most points for standing out",
    },
    "Scores": {
        "team_score_weight": "Trust in the margin",
        "team_score_scale": "Scale of the margin",
        "own_score_weight": "Trust in a player's own score",
        "own_score_points": "Scale of a player's own score",
    },
    "First ratings from matches before a cutover": {
        "seed_range": "Furthest from the middle",
        "seed_gain": "How fast that is reached",
        "seed_win_loss_weight": "Weight of wins and losses",
        "seed_win_loss_half": "Matches to half trust wins",
        "seed_impact_weight": "Weight of impact",
        "seed_impact_half": "Matches to half trust impact",
        "seed_royale_weight": "Weight of Battle Royale",
        "seed_royale_half": "Matches to half trust Battle Royale",
        "seed_progression_weight": "Weight of levels",
        "seed_progression_half": "Matches to half trust levels",
    },
    "Warnings on a match's page": {
        "wide_party_range": "A wide party",
        "close_gap": "A close gap",
        "spread_difference": "Different spreads",
        "rare_class_share": "A rare class",
    },
}
LABELS = {name: label for group in GROUPS.values() for name, label in group.items()}


class Setting(NamedTuple):
    """One value of a rule set. `side_credits` has one for each mode."""

    name: str
    label: str
    parameter: Parameter
    value: float | bool
    kind: type
    mode: str = ""

    @property
    def key(self) -> str:
        return f"{self.name}-{self.mode}" if self.mode else self.name


def grouped_settings(rule_set: RuleSet) -> dict[str, list[Setting]]:
    rules, balance, model = rule_set.rules, balance_rules(rule_set), rule_set.rating_model
    values, usual = rules._asdict() | balance._asdict(), rules._field_defaults | balance._field_defaults
    described = {**model.parameters, **BALANCE_PARAMETERS}
    unused = ["even_chance"]
    if model.values_parties:
        # It has terms of its own. A credit that an older rule set holds can still be seen and taken off.
        unused = ["party_credit", SIDE_CREDITS] + ["short_side_credit"] * (not balance.short_side_credit)
    modes = dict.fromkeys([*(key for key, _ in team_mode_choices()), *balance.side_credits])

    def settings(name: str, label: str) -> list[Setting]:
        if name not in described or name in unused:
            return []
        if name != SIDE_CREDITS:
            return [Setting(name, label, described[name], values[name], type(usual[name]))]
        return [
            Setting(name, f"{label} in {mode_label(m)}", described[name], values[name].get(m, 0.0), float, m)
            for m in modes
        ]

    groups = {
        title: [setting for name, label in group.items() for setting in settings(name, label)]
        for title, group in GROUPS.items()
    }
    return {title: own for title, own in groups.items() if own}
