"""Which constants a fit may move, and how far each plausibly is from its default.

Neither model's scale is fitted (`scale`, `performance_noise`), so a point keeps its meaning.
"""

from ratings.core.fitting.search import Tunable
from ratings.core.rules import PUBLISHED, Rules
from ratings.core.team_skill import BOUNDS, QUEUE_SKILL, TEAM_SKILL, TeamSkillRules

_GLICKO = (
    Tunable("start_rd", PUBLISHED.start_rd, 0.7, 30, 500),
    Tunable("min_rd", PUBLISHED.min_rd, 0.7, 10, 350),
    Tunable("weekly_rd_growth", PUBLISHED.weekly_rd_growth, 1.0, 0, 200),
    Tunable("bonus_scale", PUBLISHED.bonus_scale, 1.0, 0, 100),
    Tunable("max_bonus", PUBLISHED.max_bonus, 1.0, 0, 50),
    Tunable("owed_slope", PUBLISHED.owed_slope, 0.7, 0, 2),
)


def _team(name: str, spread: float, additive: bool = False, preset: TeamSkillRules = TEAM_SKILL) -> Tunable:
    return Tunable(name, getattr(preset, name), spread, *BOUNDS[name], additive)


def tunables_of(rules: Rules | TeamSkillRules) -> list[Tunable]:
    """An extra that is off stays off."""
    if isinstance(rules, Rules):
        return [tunable for tunable in _GLICKO if getattr(rules, tunable.name)]
    has_parties = rules.party_of_2 or rules.party_of_3 or rules.party_of_4
    has_evidence = rules.evidence_weight or rules.margin_weight
    switched = [
        (True, _team("start_rd", 0.3)),
        (rules.toss_up_share, _team("toss_up_share", 0.45)),
        (rules.head_count != rules.centre, _team("head_count", 150, additive=True)),
        (rules.crowd_noise, _team("crowd_noise", 0.18, additive=True)),
        (has_parties, _team("party_of_2", 40, additive=True)),
        (has_parties, _team("party_of_3", 60, additive=True)),
        (has_parties, _team("party_of_4", 80, additive=True)),
        (rules.newcomer_offset, _team("newcomer_offset", 0.45)),
        (rules.newcomer_offset, _team("newcomer_matches", 0.45)),
        (rules.match_drift, _team("match_drift", 0.45)),
        (rules.weekly_drift, _team("weekly_drift", 0.45)),
        (rules.rust, _team("rust", 0.3, additive=True)),
        (rules.evidence_weight, _team("evidence_weight", 0.45)),
        (rules.evidence_weight, _team("impact_points", 0.3)),
        (rules.margin_weight, _team("margin_weight", 0.45)),
        (rules.margin_weight, _team("margin_points", 0.3)),
        (rules.outlier_points, _team("outlier_points", 0.45, preset=QUEUE_SKILL)),
        # Exiles keep their weight, or the weights and the points could trade off without end.
        (has_evidence and rules.assists_weight, _team("assists_weight", 0.3)),
        (has_evidence and rules.survival_weight, _team("survival_weight", 0.3)),
        (has_evidence and rules.damage_weight, _team("damage_weight", 0.3)),
    ]
    return [tunable for is_on, tunable in switched if is_on]
