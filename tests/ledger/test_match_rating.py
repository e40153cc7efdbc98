from datetime import timedelta
from math import isfinite
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from ratings.core.catalogue import model_of
from ratings.core.eligibility import Unrated, why_unrated
from ratings.core.glicko.formulas import expected_score, glicko_step
from ratings.core.records import Appearance, Standing
from ratings.core.rules import PUBLISHED, Rules
from tests.support.history import T0
from tests.support.records import match, rate_match, standing


def changes(game, standings=(), rules=PUBLISHED):
    before = {human.player: standing() for human in game.humans} | dict(standings)
    return {change.player: change for change in rate_match(game, before, rules)[1]}


def moves(*arguments, **options):
    return [c.rating_after - c.rating_before for c in changes(*arguments, **options).values()]


def scoring(player, exiles=5, assists=5, times_exiled=5, damage=500):
    return Appearance(player, exiles=exiles, assists=assists, times_exiled=times_exiled, damage=damage)


def test_an_even_match_between_settled_players():
    assert moves(match([1], [2]), {1: standing(rd=85), 2: standing(rd=85)}) == approx(
        [20.08, -20.08], abs=0.005
    )


def test_an_even_match_between_new_players():
    assert moves(match([1, 2], [3, 4])) == approx([78.80, 78.80, -78.80, -78.80], abs=0.005)
    assert changes(match([1], [2]))[1].rd_after == approx(180.08, abs=0.005)


def test_a_draw_is_not_a_win():
    after = changes(match([1], [2], winner=0), {1: standing(1100, 85), 2: standing(1000, 85)})
    assert [after[1].rating_after, after[2].rating_after] == approx([1094.56, 1005.44], abs=0.005)


def test_unequal_rds_move_unequal_amounts():
    assert moves(match([1], [2], winner=2), {2: standing(rd=85)}) == approx([-85.10, 17.56], abs=0.005)


@pytest.mark.parametrize(
    ("weeks", "rd"), [(0, 85), (1, 91.55), (4, 108.85), (29, 200), (0.5, 88.33), (-1, 85)]
)
def test_time_away_grows_the_rd(weeks, rd):
    assert model_of(PUBLISHED).rd_at(Standing(1000, 85, 0.06, 9, T0), T0 + timedelta(weeks=weeks)) == approx(
        rd, abs=0.005
    )


@pytest.mark.parametrize(
    ("side_1", "side_2", "weight"),
    [([1, 2, 3], [4, 5, 6], 1), ([1, 2, 3], [4, 5], 2 / 3), ([1, 2], [3], 1 / 2)],
)
def test_uneven_sides_scale_the_rating_but_not_the_rd(side_1, side_2, weight):
    first = changes(match(side_1, side_2))[1]
    assert first.weight == approx(weight)
    assert first.rating_after == approx(1000 + weight * 78.80, abs=0.005)
    assert first.rd_after == approx(180.08, abs=0.005)


def test_a_leaver_shrinks_the_weight_and_shares_their_sides_result():
    assert moves(match([1, Appearance(2, left=True)], [3, 4])) == approx(
        [39.40, 39.40, -39.40, -39.40], abs=0.005
    )


def test_nothing_moves_if_nobody_stayed():
    assert moves(match([Appearance(1, left=True)], [Appearance(2, left=True)])) == [0, 0]


def test_a_late_joiner_counts_in_full():
    assert moves(match([1, Appearance(2, joined_late=True)], [3, 4]))[1] == approx(78.80, abs=0.005)


def test_leavers_lose_in_full_on_both_sides_with_the_option():
    game = match([1, Appearance(2, left=True)], [3, 4, Appearance(5, left=True)])
    assert moves(game, rules=Rules(leavers_lose=True)) == approx(
        [39.40, -78.80, -39.40, -39.40, -78.80], abs=0.005
    )


def test_team_expectation_judges_a_player_by_their_side():
    game, pair = match([1, 2], [3, 4]), {1: standing(1300), 2: standing(700)}
    assert [changes(game, pair, Rules(team_expectation=True))[p].expected for p in pair] == approx([0.5, 0.5])
    assert changes(game, pair)[1].expected > 0.8


def test_the_win_chance_uses_both_sides_deviations():
    # By hand: phi = sqrt(2) * 85 / 173.7178 = 0.69197, g = 0.93431, 1 / (1 + exp(-g * 0.57565)) = 0.6313.
    forecast, _ = rate_match(match([1], [2]), {1: standing(1100, 85), 2: standing(1000, 85)}, PUBLISHED)
    assert (forecast.gap, forecast.win_chance) == approx((100, 0.6313), abs=1e-4)


def test_the_bonus_is_capped_both_ways():
    after = changes(match([scoring(1, 50, 50, 0, 9000)], [scoring(2, 0, 0, 50, 0)]))
    assert (after[1].impact, after[1].bonus, after[2].impact, after[2].bonus) == approx((2, 5, 0, -5))


def test_a_stat_that_anyone_lacks_counts_as_average_for_all():
    after = changes(match([scoring(1, exiles=6, damage=9000)], [scoring(2, exiles=4, damage=None)]))
    assert after[1].impact == approx(0.45 * 1.2 + 0.25 + 0.15 + 0.15)


@pytest.mark.parametrize(
    "game",
    [
        match([scoring(1, 0, 0, 0, 0)], [scoring(2, 0, 0, 0, 0)]),
        match([scoring(1, exiles=20)], [2]),
        match([scoring(1, exiles=20)], [scoring(2)], had_bots=True),
        match([scoring(1, exiles=20)], [scoring(2)], pvp_stats=False),
    ],
    ids=["all zero", "stats missing", "a bot played", "not against humans"],
)
def test_some_matches_earn_no_bonus(game):
    assert {(c.impact, c.bonus) for c in changes(game, {1: standing(1400)}).values()} == {(None, 0)}


@pytest.mark.parametrize("winner", [0, 1, 2])
@pytest.mark.parametrize("giant", [8000, 1e6])
def test_a_huge_gap_gives_finite_changes(winner, giant):
    for change in changes(match([1], [2], winner), {1: standing(giant, 85)}).values():
        assert isfinite(change.rating_after)
        assert 85 <= change.rd_after <= 200
        assert 0 < change.volatility_after <= 0.1


def test_volatility_stays_capped_over_300_000_coin_flips():
    flip, players, highest = Random(1), [(1000.0, 200.0, 0.06)] * 2, 0
    for _ in range(300_000):
        won, after = flip.random() < 0.5, []
        for (rating, rd, volatility), (rival, rival_rd, _), score in zip(
            players, players[::-1], (won, not won), strict=True
        ):
            expected = expected_score(rating, rival, rival_rd, PUBLISHED)
            step, rd, volatility = glicko_step(rd, volatility, rival_rd, score, expected, PUBLISHED)
            after.append((rating + step, rd, volatility))
            highest = max(highest, volatility)
        players = after
    assert highest <= 0.1
    assert all(isfinite(rating) for rating, _, _ in players)


@given(
    st.lists(
        st.tuples(st.floats(500, 1800), st.floats(85, 200), st.integers(0, 30)), min_size=2, max_size=10
    ),
    st.randoms(),
)
def test_the_order_of_rows_changes_nothing(players, random):
    lines = [scoring(key, exiles, damage=rating) for key, (rating, _, exiles) in enumerate(players)]
    before = {key: standing(rating, rd) for key, (rating, rd, _) in enumerate(players)}
    game = match(lines[::2], lines[1::2])
    shuffled = game._replace(humans=tuple(random.sample(game.humans, len(lines))))
    assert changes(shuffled, before) == changes(game, before)


@pytest.mark.parametrize(
    ("game", "reason"),
    [
        (match([1], [2], mode="team_clash"), None),
        (match([1], [2], mode="team_deathmatch"), None),
        (match([1], [2], mode="custom"), Unrated.MODE),
        (match([1], [2], mode="free_for_all"), Unrated.MODE),
        (match([1], [2], mode="battle_royale"), Unrated.MODE),
        (match([1], [2], winner=None), Unrated.NO_RESULT),
        (match([1], [2], voided=True), Unrated.VOIDED),
        (match([1, 2], [], had_bots=True), Unrated.NO_HUMANS),
        (match([1], [2], played_at=T0 - timedelta(seconds=1)), Unrated.BEFORE_CUTOVER),
    ],
)
def test_every_unrated_match_has_a_reason(game, reason):
    assert why_unrated(game, cutover=T0) == reason
