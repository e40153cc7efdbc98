from itertools import count, product
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from matchmaking.core.decisions import Decision, decide
from matchmaking.core.parties import Member, Split, join_order_split, members, side_for_late_joiners
from matchmaking.core.rules import BalanceRules
from matchmaking.core.splits import CannotSplit, closest_splits, count_splits, rank_of
from ratings.core.rules import PUBLISHED


def lobby(*parties):
    """A number is a solo, and a list is a party."""
    keys = count()
    return [tuple(Member(next(keys), r, 100) for r in (p if isinstance(p, list) else [p])) for p in parties]


def best(parties, credit=0):
    return closest_splits(parties, 1, credit)[0]


def smaller_side(split):
    return sorted(member.rating for member in min(map(members, split), key=len))


def decision(parties, match_id="m"):
    return decide(parties, match_id, PUBLISHED, BalanceRules())


def brute_force(parties, credit):
    """The head-count difference and gap of every split, best first."""
    scores = []
    for picks in product([0, 1], repeat=len(parties) - 1):
        sides = [
            [m.rating for party, p in zip(parties, (0, *picks), strict=True) if p == s for m in party]
            for s in (0, 1)
        ]
        if all(sides):
            small, large = sorted(sides, key=len)
            short = len(large) - len(small)
            scores.append((short, abs(fmean(small) - credit * short - fmean(large))))
    return sorted(scores)


ratings = st.one_of(st.floats(400, 2000), st.sampled_from([900, 1000, 1100]))
parties = st.one_of(ratings, ratings, st.lists(ratings, min_size=2, max_size=4))
lobbies = st.lists(parties, min_size=2, max_size=10).map(lambda listed: lobby(*listed))


@settings(max_examples=300)
@given(lobbies, st.sampled_from([0, 0, 120, 300]))
def test_the_six_best_splits_are_those_of_brute_force(parties, credit):
    every, found = brute_force(parties, credit), closest_splits(parties, 6, credit)

    assert [split.head_count_difference for split in found] == [short for short, _ in every[:6]]
    assert [split.gap(credit) for split in found] == approx([gap for _, gap in every[:6]], abs=1e-6)
    assert len({frozenset(map(frozenset, split)) for split in found}) == len(found)
    assert all(sorted(split.side_1 + split.side_2) == sorted(parties) for split in found)
    for split in (*found, join_order_split(parties)):
        score = (split.head_count_difference, split.gap(credit) - 1e-6)
        assert rank_of(split, credit) == 1 + sum(other < score for other in every)
    assert sorted(count_splits(parties).elements()) == [short for short, _ in every]


@given(lobbies, st.randoms())
def test_the_order_of_listing_changes_nothing(parties, random):
    shuffled = [party[::-1] for party in random.sample(parties, len(parties))]
    assert decision(shuffled).chosen == decision(parties).chosen


def test_three_solos_leave_the_middle_one_alone():
    split = best(lobby(864, 1074, 1096))
    assert (smaller_side(split), split.gap()) == ([1074], approx(94))


@pytest.mark.parametrize("solo", [100, 1000, 3000])
def test_a_solo_faces_a_pair_whatever_the_ratings(solo):
    assert smaller_side(best(lobby([1000, 1200], solo))) == [solo]


@pytest.mark.parametrize(("sizes", "shape"), [((3, 5), [3, 5]), ((3, 3, 2), [3, 5]), ((1,) * 8, [4, 4])])
def test_head_count_is_as_even_as_the_parties_allow(sizes, shape):
    assert sorted(best(lobby(*([1000 + size] * size for size in sizes))).sizes) == shape


def test_even_numbers_beat_a_closer_gap():
    assert best(lobby(3000, *[1000] * 9)).sizes == (5, 5)


@pytest.mark.parametrize("players", [32, 40])
def test_large_lobbies_are_split_exactly(players):
    split = best(lobby(*range(1000, 1000 + 10 * players, 10)))
    assert (split.sizes, split.gap()) == ((players // 2, players // 2), 0)


def test_short_side_credit_leaves_the_strongest_alone():
    assert smaller_side(best(lobby(800, 1000, 1200))) == [1000]
    assert smaller_side(best(lobby(800, 1000, 1200), credit=300)) == [1200]


@pytest.mark.parametrize(
    ("parties", "cause"),
    [(lobby(*[1000] * 41), "at most 40"), (lobby([1, 2, 3]), "two parties"), ([], "two parties")],
)
def test_what_cannot_be_split_is_refused(parties, cause):
    with pytest.raises(CannotSplit, match=cause):
        best(parties)


def test_join_order_sends_each_party_to_the_smaller_side():
    split = join_order_split(lobby([1, 2], 3, 4, 5, [6, 7]))
    assert [[m.rating for m in members(side)] for side in split] == [[1, 2, 5], [3, 4, 6, 7]]


def test_late_joiners_fill_the_shorter_side_then_the_weaker():
    pair, strong, weak = lobby([500, 500], 1500, 900)
    assert side_for_late_joiners(Split((pair,), (strong,))) == 2
    assert side_for_late_joiners(Split((strong,), (weak,))) == 2
    assert side_for_late_joiners(Split((weak,), (strong,))) == 1


def test_which_group_is_side_1_varies_with_the_match_id():
    on_side_1 = sum(0 in decision(lobby(1000, 1200), f"m{number}").chosen.team_1 for number in range(400))
    assert 160 < on_side_1 < 240


def test_the_record_counts_the_splits_and_survives_storage():
    made = decision(lobby(*range(1000, 1600, 100)))
    assert (made.legal_splits, made.equally_even, len(made.runners_up), made.decided_by) == (31, 10, 5, "gap")
    assert made.join_order.gap == approx(100)
    assert Decision.from_json(made.to_json()) == made


@pytest.mark.parametrize(
    ("parties", "rule", "words"),
    [
        (lobby([1] * 3, [2] * 5), "parties", "Only one split kept the parties together"),
        (lobby([1, 2], 3, 4), "head_count", "no other split was as even"),
        (lobby([1] * 3, [2] * 3, [3] * 2), "gap", "Keeping the parties together allowed nothing more even"),
    ],
)
def test_the_record_says_which_rule_decided(parties, rule, words):
    assert decision(parties).decided_by == rule
    assert words in decision(parties).explanation()
