from typing import NamedTuple

from ratings.core.parameters import SHARED_PARAMETERS, Parameter
from ratings.core.rules import PUBLISHED


class TeamSkillRules(NamedTuple):
    """Every constant of the team-skill model. The defaults have every extra off, which is TrueSkill."""

    centre: float = 1000.0
    start_rd: float = 200.0
    provisional_matches: int = 8
    # At 200, a gap between two duellists means about what it does under the published rules.
    performance_noise: float = 200.0
    draw_chance: float = 0.05
    draw_learning: float = 0.0
    toss_up_share: float = 0.0

    per_mode: bool = False
    leavers_lose: bool = False

    # Sides. A plain sum values an extra player at their whole rating, so `centre` is the "off" value.
    head_count: float = 1000.0
    crowd_noise: float = 0.0
    party_of_2: float = 0.0
    party_of_3: float = 0.0
    party_of_4: float = 0.0

    # Newcomers and drift
    newcomer_offset: float = 0.0
    newcomer_matches: float = 20.0
    match_drift: float = 0.0
    weekly_drift: float = 0.0
    rust: float = 0.0

    # Stats as evidence
    evidence_weight: float = 0.0
    impact_points: float = 500.0
    margin_weight: float = 0.0
    margin_points: float = 500.0

    # Outliers
    outlier_points: float = 0.0
    outlier_threshold: float = 0.4
    max_outlier: float = 15.0

    # Impact
    exiles_weight: float = PUBLISHED.exiles_weight
    assists_weight: float = PUBLISHED.assists_weight
    survival_weight: float = PUBLISHED.survival_weight
    damage_weight: float = PUBLISHED.damage_weight
    max_survival: float = PUBLISHED.max_survival

    # Scores, sides and maps
    team_score_weight: float = 0.0
    team_score_scale: float = 1.4
    own_score_weight: float = 0.0
    own_score_points: float = 800.0
    side_weight: float = 0.0
    map_weight: float = 0.0


QUEUE_SKILL = TeamSkillRules(per_mode=True, leavers_lose=True, outlier_points=40.0)

TEAM_SKILL = TeamSkillRules(
    draw_learning=0.05,
    toss_up_share=0.08,
    leavers_lose=True,
    head_count=200.0,
    crowd_noise=0.35,
    party_of_2=20.0,
    party_of_3=45.0,
    party_of_4=80.0,
    newcomer_offset=100.0,
    match_drift=5.0,
    weekly_drift=10.0,
    rust=0.7,
    evidence_weight=0.5,
    margin_weight=0.35,
)

TEAM_SKILL_SCORES = TEAM_SKILL._replace(
    team_score_weight=0.4, own_score_weight=0.35, side_weight=0.5, map_weight=0.3
)

MOST_DRAWS = 0.9

PARAMETERS = {
    **SHARED_PARAMETERS,
    "centre": Parameter("The rating of an average, settled player.", 0, 10_000),
    "start_rd": Parameter(
        "How unsure a new player's rating is, and the most that time away can raise an RD to.", 1, 2000
    ),
    "performance_noise": Parameter(
        "How far, in points, a player's form in one match typically is from their skill.", 1, 2000
    ),
    "draw_chance": Parameter("How often two exactly equal sides draw.", 0, MOST_DRAWS),
    "draw_learning": Parameter(
        "How far each match moves the draw chance of its players towards its result; 0 is off.", 0, 0.5
    ),
    "toss_up_share": Parameter(
        "The share of matches forecast as a coin flip, so that no favourite is certain.", 0, 0.9
    ),
    "per_mode": Parameter("Each team mode keeps its own rating for a player."),
    "leavers_lose": Parameter("A player who leaves takes a loss, whatever their side's result."),
    "head_count": Parameter(
        "What an extra player of average rating is worth; at the centre's value it is off.", -2000, 10_000
    ),
    "crowd_noise": Parameter(
        "How luck grows with the size of a match: at 0 summed ratings decide, at 1 means do.", 0, 2
    ),
    "party_of_2": Parameter(
        "The points by which a party of two plays above the sum of its members.", -1000, 1000
    ),
    "party_of_3": Parameter(
        "The points by which a party of three plays above the sum of its members.", -1000, 1000
    ),
    "party_of_4": Parameter(
        "The points by which a party of four plays above its sum; larger ones gain in proportion.",
        -1000,
        1000,
    ),
    "newcomer_offset": Parameter(
        "How far below the centre a new player starts, which they regain as they play.", 0, 2000
    ),
    "newcomer_matches": Parameter(
        "After this many matches a newcomer has regained half of the offset.", 1, 1000
    ),
    "match_drift": Parameter(
        "How far a player's skill may move from one match to the next, in points.", 0, 200
    ),
    "weekly_drift": Parameter(
        "How far a player's skill may move in a week without a match, in points.", 0, 500
    ),
    "rust": Parameter(
        "How many RDs below their rating someone plays, as new and returning players do worse.", 0, 3
    ),
    "evidence_weight": Parameter(
        "How much a player's impact against their teammates' says about skill; 0 is off.", 0, 20
    ),
    "impact_points": Parameter(
        "The gap in rating between two teammates whose impact usually differs by 1.", 10, 5000
    ),
    "margin_weight": Parameter(
        "How much one side's impact against the other's says about skill; 0 is off.", 0, 20
    ),
    "margin_points": Parameter(
        "The gap in mean rating between two sides whose mean impact usually differs by 1.", 10, 5000
    ),
    "team_score_weight": Parameter(
        "How far the margin between the scores stands in for who won; 0 is off.", 0, 1
    ),
    "team_score_scale": Parameter(
        "How wide a lead in play, in deviations, a typical margin stands for.", 0.1, 5
    ),
    "own_score_weight": Parameter(
        "How much a player's share of the points says about skill; 0 is off. It rewards playing for score.",
        0,
        20,
    ),
    "own_score_points": Parameter(
        "How far above the lobby a player is who usually scores twice its mean.", 10, 5000
    ),
    "side_weight": Parameter(
        "How much of side 1's past advantage in a mode is expected again; 0 is off.", 0, 2
    ),
    "map_weight": Parameter(
        "How much of side 1's past advantage on a map is expected again; 0 is off.", 0, 2
    ),
    "outlier_points": Parameter(
        "The points for each unit of impact beyond the outlier threshold; 0 is off.", 0, 1000
    ),
    "outlier_threshold": Parameter(
        "How far impact must be from the mean of a player's own side to be an outlier.", 0, 5
    ),
    "max_outlier": Parameter(
        "The most points that an outlier can gain or lose in a match, on top of the result.", 0, 200
    ),
}
