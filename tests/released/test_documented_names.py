"""A program that uses the Python names in a release's docs keeps working. The values are from those docs."""

from datetime import timedelta
from fractions import Fraction

import pytest

from matchmaking.core import leads
from matchmaking.core.rules import BalanceRules
from ratings.core import event_points
from ratings.core.batches import batches_of
from ratings.core.engine import Engine
from ratings.core.records import Appearance
from ratings.core.rules import Rules
from ratings.core.seeding import Origins
from tests.support.history import T0
from tests.support.records import match, rate_match, standing


@pytest.mark.parametrize(
    "documented",
    [
        {"centre": 1000, "start_bonus": 75, "start_rd": 200, "start_volatility": 0.06},
        {"rank_share": 0.6, "full_rank": 30, "mastery_share": 0.4, "full_mastery": 10},
        {"provisional_matches": 8, "max_rd": 200, "weekly_rd_growth": 34, "seed_range": 75, "seed_gain": 2},
        {"seed_win_loss_weight": 0.4, "seed_win_loss_half": 10},
        {"seed_impact_weight": 0.35, "seed_impact_half": 5},
        {"seed_royale_weight": 0.1, "seed_royale_half": 10},
        {"seed_progression_weight": 0.15, "seed_progression_half": 10},
        {"scale": 173.7178, "tau": 0.5, "max_volatility": 0.1, "min_rd": 85, "draw_score": 0.5},
        {"exiles_weight": 0.45, "assists_weight": 0.25, "survival_weight": 0.15, "damage_weight": 0.15},
        {"max_survival": 2, "owed_slope": 0.5, "owed_span": 400, "min_owed": 0.4, "max_owed": 2},
        {"bonus_scale": 10, "max_bonus": 5, "team_expectation": False, "leavers_lose": False},
    ],
)
def test_the_ratings_constants_are_fields_of_rules(documented):
    assert Rules(**documented) == Rules()


def test_rules_with_an_option_rate_by_it():
    game = match([Appearance(1, left=True), 2], [3, 4], winner=1)
    before = dict.fromkeys([1, 2, 3, 4], standing())
    leaver, stayer, *_ = rate_match(game, before, Rules(leavers_lose=True))[1]
    assert leaver.change < 0 < stayer.change


def test_the_balancers_constants_are_fields_of_balance_rules():
    options = {"short_side_credit": 0, "even_chance": False, "variety_within": 0, "spread_within": 0}
    warnings = {"wide_party_range": 300, "close_gap": 50, "spread_difference": 150, "rare_class_share": 0.02}
    assert BalanceRules(**options, **warnings, ignore_keep_apart=False) == BalanceRules()


def test_three_wins_with_a_60_percent_faction_among_82_players_score_exactly_120():
    rules = event_points.EventRules()
    rate = event_points.win_rate(event_points.Tally(wins=60, losses=40), rules)
    per_win = event_points.points_per_win(rate, rules)
    assert per_win == Fraction(100, 3)
    assert event_points.event_score(event_points.Tally(wins=3, losses=2), per_win, 82, rules) == 120


def test_leads_finds_a_habitual_leaver_in_history_rated_under_the_published_rules():
    """Twenty pairs play ten times each. Player 0 leaves five times, and nobody else does."""
    games = [
        match([Appearance(pair, left=pair == 0 and day < 5)], [20 + pair], winner=0)._replace(
            key=20 * day + pair, played_at=T0 + timedelta(days=day, minutes=pair)
        )
        for day in range(10)
        for pair in range(20)
    ]
    engine = Engine(Rules(), Origins(Rules(), {}))
    (lead,) = leads.leads_in(map(engine.play, batches_of(games)))
    assert (lead.kind, lead.players, lead.matches) == (leads.LeadKind.LEAVING, (0,), (0, 20, 40, 60, 80))
