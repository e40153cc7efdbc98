from datetime import timedelta
from math import isfinite, sqrt
from random import Random
from statistics import NormalDist

import numpy as np
import pytest
import trueskill
from pytest import approx

from ratings.core.catalogue import model_of
from ratings.core.records import Appearance, Standing, Strength
from ratings.core.team_skill import QUEUE_SKILL, TEAM_SKILL, TeamSkillRules, gaussian
from ratings.core.team_skill.rules import PARAMETERS
from tests.support.history import T0
from tests.support.records import BOUNDS, match, rate_match, starting_standing

PLAIN = TeamSkillRules()
# Impact is then a player's exiles over the match's mean.
EXILES_ONLY = PLAIN._replace(exiles_weight=1.0, assists_weight=0.0, survival_weight=0.0, damage_weight=0.0)
AVERAGE = Strength(1000.0, 100.0)


def lead(side_1, side_2, rules):
    return model_of(rules).worth(side_1) - model_of(rules).worth(side_2)


def forecast(side_1, side_2, rules):
    return model_of(rules).forecast(side_1, side_2)


def changes(game, rules, standings=()):
    before = {human.player: starting_standing(rules) for human in game.humans} | dict(standings)
    return rate_match(game, before, rules)[1]


def scoring(exiles_1, exiles_2, **facts):
    players = [Appearance(key, exiles=exiles) for key, exiles in enumerate([*exiles_1, *exiles_2])]
    return match(players[: len(exiles_1)], players[len(exiles_1) :], **facts)


def random_match(random):
    def someone(key):
        stats = [random.choice([0, 3, 9, 1000]) for _ in range(4)]
        return Appearance(key, None, random.choice([None, 1]), *stats, left=random.random() < 0.15)

    players, size_1 = [someone(key) for key in random.sample(range(12), 10)], random.randint(1, 5)
    return match(players[:size_1], players[5 : 5 + random.randint(1, 5)], winner=random.choice([0, 1, 2]))


@pytest.mark.parametrize("seed", range(150))
def test_with_extras_off_it_agrees_with_the_trueskill_package(seed):
    random = Random(seed)
    rules = PLAIN._replace(
        performance_noise=random.uniform(200, 500),
        draw_chance=random.uniform(0.02, 0.5),
        match_drift=random.choice([0, random.uniform(0, 30)]),
    )
    size_1 = random.randint(1, 6)
    size_2 = max(1, size_1 + random.choice([-1, 0, 1]))
    sides, winner = (range(size_1), range(size_1, size_1 + size_2)), seed % 3
    before = {k: Standing(random.gauss(1000, 120), random.uniform(30, 350), 0) for k in range(13)}

    package = trueskill.TrueSkill(
        beta=rules.performance_noise, tau=rules.match_drift, draw_probability=rules.draw_chance
    )
    teams = [[package.create_rating(before[key].rating, before[key].rd) for key in side] for side in sides]
    theirs = [rating for team in package.rate(teams, ranks=[winner == 2, winner == 1]) for rating in team]

    ours = changes(match(*sides, winner), rules, before)
    # The package's normal distribution is good to about seven digits.
    assert [c.rating_after for c in ours] == approx([rating.mu for rating in theirs], abs=0.005)
    assert [c.rd_after for c in ours] == approx([rating.sigma for rating in theirs], abs=0.005)


@pytest.mark.parametrize("winner", [0, 1, 2])
def test_a_match_is_rated_by_the_trueskill_package_at_its_players_mean_draw_rate(winner):
    rules = PLAIN._replace(draw_chance=0.2, draw_learning=0.25)
    before = dict.fromkeys(range(4), starting_standing(rules))
    for player, result in ((0, 0), (0, 0), (1, 2)):
        own, _ = changes(match([player], [9], result), rules, before)
        before[player] = Standing(own.rating_after, own.rd_after, own.volatility_after)

    # Two draws take 0.2 to 0.4 and 0.55, a loss takes it to 0.15, and newcomers keep it.
    package = trueskill.TrueSkill(beta=200, tau=0, draw_probability=(0.55 + 0.15 + 0.2 + 0.2) / 4)
    teams = [[package.create_rating(*before[key][:2]) for key in side] for side in ([0, 2], [1, 3])]
    theirs = [rating for team in package.rate(teams, ranks=[winner == 2, winner == 1]) for rating in team]

    ours = changes(match([0, 2], [1, 3], winner), rules, before)
    assert [c.rating_after for c in ours] == approx([rating.mu for rating in theirs], abs=0.005)
    assert [c.rd_after for c in ours] == approx([rating.sigma for rating in theirs], abs=0.005)


def test_the_win_chance_is_the_share_of_sampled_wins_among_matches_not_drawn():
    samples = np.random.default_rng(1).normal
    ahead = samples(1150, sqrt(100**2 + 200**2), 400_000) - samples(1000, sqrt(100**2 + 200**2), 400_000)
    margin = trueskill.calc_draw_margin(0.3, 2, trueskill.TrueSkill(beta=200))
    found = forecast([[Strength(1150, 100)]], [[AVERAGE]], PLAIN._replace(draw_chance=0.3))
    assert found == approx((1150, 1000, (ahead > margin).sum() / (abs(ahead) > margin).sum()), abs=0.003)


@pytest.mark.parametrize("gap", [3, 24.9, 25.1, 60])
def test_far_tails_agree_with_numerical_integration(gap):
    def moments(low, high):
        edges = np.linspace(low, high, 200_001)
        points = (edges[1:] + edges[:-1]) / 2
        weights = np.exp((low**2 - points**2) / 2)
        shift = np.average(points, weights=weights)
        return shift, 1 - np.average((points - shift) ** 2, weights=weights)

    assert gaussian.after_win(-gap, 0.0) == approx(moments(gap, gap + 6), abs=1e-6)
    assert gaussian.after_draw(-gap, 0.2) == approx(moments(gap - 0.2, gap + 0.2), abs=1e-6)


def test_the_forecast_ignores_what_is_only_known_afterwards():
    before = {key: Standing(900.0 + 70 * key, 80.0 + key, 0) for key in range(4)}
    pair = [Appearance(0, party=1, exiles=9), Appearance(1, party=1, exiles=1, left=True)]
    played = match(pair, [Appearance(2, exiles=2), Appearance(3, exiles=5)], winner=2)
    a, b, c, d = (Strength(*standing[:2]) for standing in before.values())
    assert rate_match(played, before, TEAM_SKILL)[0] == approx(forecast([[a, b]], [[c], [d]], TEAM_SKILL))


@pytest.mark.parametrize(("size", "bonus"), [(1, 0), (2, 20), (3, 45), (4, 80), (6, 120)])
def test_a_party_plays_above_its_members(size, bonus):
    rules = PLAIN._replace(party_of_2=20, party_of_3=45, party_of_4=80)
    assert lead([[AVERAGE]] * size, [[AVERAGE] * size], rules) == approx(-bonus)


def test_head_count_is_what_an_average_extra_player_is_worth():
    rules, pair = PLAIN._replace(head_count=150), [[AVERAGE], [AVERAGE]]
    assert lead(pair, [[AVERAGE]], PLAIN) == 1000
    assert lead(pair, [[AVERAGE]], rules) == 150
    assert forecast(pair, [[Strength(1150, 100)]], rules).win_chance == approx(0.5)


@pytest.mark.parametrize("size", [1, 2, 5])
def test_with_full_crowd_noise_the_means_decide(size):
    rules = PLAIN._replace(crowd_noise=1, draw_chance=0)
    found = forecast([[Strength(1100, 0)]] * size, [[Strength(1000, 0)]] * size, rules)
    assert found.win_chance == approx(NormalDist(0, 200 * sqrt(2)).cdf(100))


def test_toss_ups_keep_a_favourite_from_being_certain():
    champion, rules = [[Strength(9000, 30)]], PLAIN._replace(toss_up_share=0.1)
    assert forecast(champion, [[AVERAGE]], rules).win_chance == approx(0.95)
    assert forecast([[AVERAGE]], champion, rules).win_chance == approx(0.05)


@pytest.mark.parametrize("winner", [0, 1, 2])
def test_leavers_on_both_sides_take_the_loss(winner):
    def played(rules, winner):
        return changes(match([Appearance(0, left=True), 1], [Appearance(2, left=True), 3], winner), rules)

    found, ordinary = played(PLAIN._replace(leavers_lose=True), winner), played(PLAIN, winner)
    assert found[0] == played(PLAIN, 2)[0]
    assert found[2] == played(PLAIN, 1)[2]
    assert (found[1], found[3]) == (ordinary[1], ordinary[3])


def test_a_leaver_gains_nothing_from_stats_or_from_being_new():
    game = match([Appearance(0, exiles=30, left=True), Appearance(1, exiles=1)], [Appearance(2, exiles=1)])
    leaver = changes(game, TEAM_SKILL._replace(outlier_points=40))[0]
    assert (leaver.bonus, leaver.catch_up, leaver.impact) == (0, 0, None)
    assert leaver.rating_after < leaver.rating_before


def test_a_newcomer_starts_low_and_regains_half_in_the_stated_matches():
    rules = PLAIN._replace(newcomer_offset=120, newcomer_matches=10)
    assert starting_standing(rules) == Standing(880, 200, 0)
    catch_up = [changes(match([0], [1]), rules, {0: Standing(880, 90, 0, k)})[0].catch_up for k in range(10)]
    assert sum(catch_up) == approx(60)
    assert catch_up == sorted(catch_up, reverse=True)


def test_time_away_grows_the_rd_up_to_a_newcomers():
    rules, standing = PLAIN._replace(weekly_drift=20), Standing(1000, 30, 0, 5, T0)
    found = [model_of(rules).rd_at(standing, T0 + timedelta(weeks=weeks)) for weeks in (-1, 0, 4, 5000)]
    assert found == approx([30, 30, 50, 200])
    assert model_of(PLAIN).rd_at(standing, T0 + timedelta(weeks=4)) == 30


def test_a_rusty_player_is_expected_to_play_below_their_rating():
    assert lead([[Strength(1000, 180)]], [[AVERAGE]], PLAIN._replace(rust=0.5)) == approx(-40)


def test_only_outliers_against_their_own_side_move_further():
    rules = EXILES_ONLY._replace(outlier_points=40, outlier_threshold=0.4, max_outlier=15)
    found = changes(scoring([20, 14, 8], [7, 6, 5]), rules)
    assert [c.bonus for c in found] == approx([8, 0, -8, 0, 0, 0])
    assert [c.owed for c in found] == approx([1.4] * 3 + [0.6] * 3)
    assert [c.bonus for c in changes(scoring([20, 0], [10, 10]), rules)] == approx([15, -15, 0, 0])


@pytest.mark.parametrize(
    ("extra", "contrasts", "points"),
    [
        ("evidence_weight", [[1, -1, 0, 0, 0], [0, 1, -1, 0, 0], [0, 0, 0, 1, -1]], 400),
        ("margin_weight", [[1 / 3, 1 / 3, 1 / 3, -1 / 2, -1 / 2]], 700),
    ],
)
def test_stats_as_evidence_agree_with_a_kalman_filter(extra, contrasts, points):
    rules = EXILES_ONLY._replace(impact_points=400, margin_points=700)
    game = scoring([18, 9, 12], [3, 8])
    before = {key: Standing(900.0 + 40 * key, 60.0 + 30 * key, 0) for key in range(5)}
    result_only = changes(game, rules, before)
    means, prior = (
        np.array([c.rating_after for c in result_only]),
        np.diag([c.rd_after**2 for c in result_only]),
    )

    seen, readings = np.array(contrasts), np.array([1.8, 0.9, 1.2, 0.3, 0.8]) * points
    gain = prior @ seen.T @ np.linalg.inv(seen @ (prior + np.eye(5) * 200**2 / 0.7) @ seen.T)

    found = changes(game, rules._replace(**{extra: 0.7}), before)
    assert [c.bonus for c in found] == approx(gain @ seen @ (readings - means))
    assert [c.rd_after**2 for c in found] == approx(np.diag(prior - gain @ seen @ prior))


@pytest.mark.parametrize("facts", [{"had_bots": True}, {"pvp_stats": False}])
def test_stats_against_bots_are_not_read(facts):
    found = changes(scoring([20, 1], [3, 4], **facts), TEAM_SKILL)
    assert {(c.bonus, c.impact, c.owed) for c in found} == {(0, None, None)}


@pytest.mark.parametrize("rules", [QUEUE_SKILL, TEAM_SKILL])
def test_the_order_of_players_changes_nothing(rules):
    random = Random(2)
    for _ in range(50):
        game = random_match(random)
        before = {
            key: Standing(random.gauss(1000, 200), random.uniform(30, 200), random.random() / 2)
            for key in range(12)
        }
        backwards = game._replace(humans=game.humans[::-1])
        assert changes(game, rules, before) == changes(backwards, rules, before)[::-1]


@pytest.mark.parametrize("seed", range(60))
def test_any_rules_within_bounds_give_finite_ratings_and_a_ledger_that_adds_up(seed):
    random = Random(seed)
    rules = TEAM_SKILL._replace(**{name: random.choice(ends) for name, ends in BOUNDS.items()})
    standings = {0: Standing(1e6, 1.0, 0)}
    for day in range(40):
        game = random_match(random)._replace(played_at=T0 + timedelta(days=day))
        for c in changes(game, rules, standings):
            assert all(isfinite(term) for term in c if term is not None)
            assert c.rd_after > 0
            assert 0 <= c.expected <= 1
            assert c.rating_after == c.rating_before + c.weight * (c.for_result + c.bonus) + c.catch_up
            standings[c.player] = Standing(
                c.rating_after, c.rd_after, c.volatility_after, c.number, game.played_at
            )


def test_every_field_is_explained_and_every_number_is_bounded():
    assert set(PARAMETERS) == set(TeamSkillRules._fields)
    assert set(BOUNDS) == {name for name, value in PLAIN._asdict().items() if not isinstance(value, bool)}
    for rules in (PLAIN, QUEUE_SKILL, TEAM_SKILL):
        assert all(low <= getattr(rules, name) <= high for name, (low, high) in BOUNDS.items())
