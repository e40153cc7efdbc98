from typing import NamedTuple


class Rules(NamedTuple):
    """Every constant of the rating. The defaults are the rules that the game has published."""

    # Starting point
    centre: float = 1000.0
    start_bonus: float = 75.0
    rank_share: float = 0.6
    full_rank: int = 30
    mastery_share: float = 0.4
    full_mastery: int = 10
    start_rd: float = 200.0
    start_volatility: float = 0.06
    provisional_matches: int = 8

    # Seeding: each signal has a weight, and a number of matches at which it counts half.
    seed_range: float = 75.0
    seed_gain: float = 2.0
    seed_win_loss_weight: float = 0.40
    seed_win_loss_half: float = 10.0
    seed_impact_weight: float = 0.35
    seed_impact_half: float = 5.0
    seed_royale_weight: float = 0.10
    seed_royale_half: float = 10.0
    seed_progression_weight: float = 0.15
    seed_progression_half: float = 10.0

    # Glicko-2 and time away
    scale: float = 173.7178
    tau: float = 0.5
    max_volatility: float = 0.1
    min_rd: float = 85.0
    max_rd: float = 200.0
    weekly_rd_growth: float = 34.0
    draw_score: float = 0.5

    # Performance bonus
    exiles_weight: float = 0.45
    assists_weight: float = 0.25
    survival_weight: float = 0.15
    damage_weight: float = 0.15
    max_survival: float = 2.0
    owed_slope: float = 0.5
    owed_span: float = 400.0
    min_owed: float = 0.4
    max_owed: float = 2.0
    bonus_scale: float = 10.0
    max_bonus: float = 5.0

    # Options
    team_expectation: bool = False
    leavers_lose: bool = False


PUBLISHED = Rules()
