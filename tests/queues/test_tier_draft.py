from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from matchmaking.core.preferences import Wishes
from matchmaking.core.tier_draft import Draft, DraftRules, draft
from ratings.core.tiers import tier_floors

POINTS = dict(zip("SABCDEF", range(7, 0, -1), strict=True))
queues = st.integers(1, 10).flatmap(lambda size: st.text("SABCDEF", min_size=2 * size, max_size=2 * size))


def drafted(tiers, seed=1, **options):
    return draft(range(len(tiers)), dict(enumerate(tiers)), seed, **options)


@given(queues, st.integers(0, 2**48))
def test_sides_are_equal_and_every_pick_follows_the_rule(tiers, seed):
    made = drafted(tiers, seed)
    assert len(made.team(1)) == len(made.team(2))
    assert sorted(made.team(1) + made.team(2)) == list(range(len(tiers)))
    assert made == drafted(tiers, seed) == Draft.from_json(made.to_json())

    left, totals = sorted(POINTS[tier] for tier in tiers), {1: 0, 2: 0}
    for number, picks in groupby(made.picks, lambda pick: pick.round):
        taken = [(pick.side, POINTS[tiers[pick.player]]) for pick in picks]
        if number == 1:
            assert sorted(points for _, points in taken) == left[-4:]
        elif totals[1] == totals[2]:
            assert taken == [(1, left[-1]), (2, left[-2])]
        else:
            assert dict(taken) == {
                max(totals, key=totals.get): left[0],
                min(totals, key=totals.get): left[-1],
            }
        for side, points in taken:
            left.remove(points)
            totals[side] += points
    assert made.totals == (totals[1], totals[2])
    assert made.is_close == (abs(totals[1] - totals[2]) < 3)


def test_a_player_with_no_tier_is_e():
    assert draft([1, 2], {}, seed=1).totals == (2, 2)


def test_the_two_best_are_sometimes_teammates_and_equal_tiers_come_in_any_order():
    drafts = [drafted("SSAABBCCDDEE", seed) for seed in range(40)]
    assert {(0 in made.team(1)) == (1 in made.team(1)) for made in drafts} == {True, False}
    assert {drafted("C" * 12, seed).picks[0].player for seed in range(99)} == set(range(12))


def test_a_draft_three_apart_is_made_again():
    # S and A against C and D is 6 apart, S and C against A and D is 2, and S and D against A and C is 0.
    drafts = [drafted("SACD", seed) for seed in range(30)]
    assert {made.difference for made in drafts} == {0, 2}
    assert max(made.tries for made in drafts) > 1


@pytest.mark.parametrize(("tiers", "difference"), [("S" + "F" * 11, 6), ("SSSC" + "F" * 8, 3)])
def test_a_queue_with_no_close_draft_ends_with_the_closest_and_says_so(tiers, difference):
    made = drafted(tiers, rules=DraftRules(most_tries=20))
    assert (made.difference, made.is_close, made.tries) == (difference, False, 20)


@given(queues, st.integers(0, 99))
def test_a_reroll_differs_where_a_different_draft_exists(tiers, seed):
    first = drafted(tiers, seed)
    second = drafted(tiers, seed, wishes=Wishes(had=[first.team(1)]))
    assert (set(second.team(1)) not in (set(first.team(1)), set(first.team(2)))) == (len(tiers) > 2)


def test_suggested_tiers_deal_out_the_given_ones_in_order_of_rating():
    players = [(1000 + 10 * n, "A" if n < 2 else "D") for n in range(10)] + [(5000, "")]
    assert tier_floors(players) == {"A": 1075, "D": float("-inf")}
    assert tier_floors([]) == {}
