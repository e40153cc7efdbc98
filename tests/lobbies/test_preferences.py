"""The balancing options, against trying every split."""

from itertools import combinations, product
from random import Random

import pytest
from pytest import approx

from matchmaking.core.decisions import decide
from matchmaking.core.parties import Member
from matchmaking.core.preferences import Wishes, count_teammates
from matchmaking.core.rules import BalanceRules
from matchmaking.core.splits import CannotSplit
from ratings.core.rules import PUBLISHED


def solos(*ratings):
    return [(Member(key, rating, 80),) for key, rating in enumerate(ratings)]


def sides(decision):
    return {frozenset(decision.chosen.team_1), frozenset(decision.chosen.team_2)}


def test_the_best_and_the_worst_are_kept_apart():
    decision = decide(solos(1300, 1100, 900, 700), "m", PUBLISHED, BalanceRules(), wishes=Wishes([(0, 3)]))
    assert (sides(decision), decision.chosen.gap) == ({frozenset({0, 2}), frozenset({1, 3})}, 200)
    assert "kept apart: 200.0 points apart, against 0.0" in decision.explanation()


def test_spread_gives_each_side_one_of_the_best_and_one_of_the_worst():
    lobby = solos(1500, 1480, 515, 505, 1000, 1000, 1000, 1000)
    assert frozenset({4, 5, 6, 7}) in sides(decide(lobby, "m", PUBLISHED, BalanceRules()))
    decision = decide(lobby, "m", PUBLISHED, BalanceRules(spread_within=10))
    assert [(len(side & {0, 1}), len(side & {2, 3})) for side in sides(decision)] == [(1, 1), (1, 1)]
    assert decision.preferences == ["spread"]


def by_trying_every_split(parties, wishes, rules):
    """Returns the gap of the split that the options should choose."""
    splits = []
    for choice in product((0, 1), repeat=len(parties) - 1):
        both = [
            [m for p, side in zip(parties, (0, *choice), strict=True) if side == s for m in p] for s in (0, 1)
        ]
        if all(both):
            splits.append(both)

    def least(among, cost):
        lowest = min(map(cost, among))
        return [split for split in among if cost(split) <= lowest + 1e-6]

    def gap(split):
        first, second = (sum(m.rating for m in side) / len(side) for side in split)
        return abs(first - second + rules.short_side_credit * (len(split[0]) - len(split[1])))

    def near(among, points):
        return [split for split in among if gap(split) <= min(map(gap, among)) + points]

    def pairs(split):
        return [pair for side in split for pair in combinations(sorted(m.player for m in side), 2)]

    def unlikeness(split):
        ranked = [sorted((m.rating for m in side), reverse=True) for side in split]
        return sum(abs(a - b) for a, b in zip(*ranked, strict=False))

    splits = least(splits, lambda split: abs(len(split[0]) - len(split[1])))
    splits = least(splits, lambda split: sum(pair in wishes.apart for pair in pairs(split)))
    if rules.variety_within:
        splits = least(
            near(splits, rules.variety_within), lambda s: sum(wishes.teammates[p] for p in pairs(s))
        )
    if rules.spread_within:
        splits = least(near(splits, rules.spread_within), unlikeness)
    return min(map(gap, splits))


@pytest.mark.parametrize("seed", range(4))
def test_the_options_agree_with_trying_every_split(seed):
    random, decided = Random(seed), set()
    for _ in range(60):
        keys = iter(range(99))
        sizes = random.choices([1, 1, 1, 2, 3], k=random.randint(2, 8))
        parties = [tuple(Member(next(keys), random.gauss(1000, 200), 80) for _ in range(n)) for n in sizes]
        everyone = range(sum(sizes))
        recent = count_teammates(random.sample(everyone, len(everyone) // 2) for _ in range(4))
        wishes = Wishes(
            {tuple(sorted(random.sample(everyone, 2))) for _ in range(random.randint(0, 3))}, recent
        )
        rules = BalanceRules(
            random.choice([0, 150]),
            variety_within=random.choice([0, 60]),
            spread_within=random.choice([0, 40]),
        )
        decision = decide(parties, "m", PUBLISHED, rules, wishes=wishes)
        chosen = decision.chosen
        lead = (
            chosen.mean_1
            - chosen.mean_2
            + rules.short_side_credit * (len(chosen.team_1) - len(chosen.team_2))
        )
        assert abs(lead) == approx(by_trying_every_split(parties, wishes, rules))
        decided.update(decision.preferences)
    assert decided == {"keep_apart", "variety", "spread"}


def test_a_lobby_of_forty_says_when_it_weighed_only_the_closest():
    random = Random(1)
    lobby = solos(*(random.gauss(1000, 200) for _ in range(40)))
    first, second, *_ = decide(lobby, "m", PUBLISHED, BalanceRules()).chosen.team_1
    decision = decide(lobby, "m", PUBLISHED, BalanceRules(), wishes=Wishes([(first, second)]))
    assert decision.chosen.team_of(first) != decision.chosen.team_of(second)
    assert "Of the 68,923,264,410 ways" in decision.explanation()
    decision = decide(lobby, "m", PUBLISHED, BalanceRules(spread_within=10))
    assert "Of the 200 closest ways" in decision.explanation()


@pytest.mark.parametrize("players", [21, 26])
def test_newcomers_are_kept_apart_wherever_they_stand_in_a_large_lobby(players):
    last = players - 1
    for apart in [(0, 1)], [(last - 1, last)], [(n, n + 1) for n in range(20)]:
        decision = decide(solos(*[1000] * players), "m", PUBLISHED, BalanceRules(), wishes=Wishes(apart))
        assert all(decision.chosen.team_of(a) != decision.chosen.team_of(b) for a, b in apart)
        assert decision.chosen.gap == 0


def test_the_search_for_a_large_lobby_parts_pairs_as_trying_every_split_does(monkeypatch):
    monkeypatch.setattr("matchmaking.core.preferences.MOST_PARTIES_TRIED_IN_FULL", 0)
    monkeypatch.setattr("matchmaking.core.preferences.CLOSEST_TRIED", 2)
    random, rules = Random(1), BalanceRules()
    for _ in range(100):
        lobby = solos(*random.choices([900, 1000, 1250], k=random.randint(4, 9)))
        keys = random.sample(range(len(lobby)), len(lobby))
        apart = {tuple(sorted(pair)) for pair in [keys[:2], keys[1:3], keys[-2:]][: random.randint(1, 3)]}
        chosen = decide(lobby, "m", PUBLISHED, rules, wishes=Wishes(apart)).chosen
        assert all(chosen.team_of(a) != chosen.team_of(b) for a, b in apart)
        assert chosen.gap == approx(by_trying_every_split(lobby, Wishes(apart), rules))


@pytest.mark.parametrize(
    "ratings", [[1000] * 6, [900, 1000, 1000, 1000, 1100, 1100], [700, 810, 990, 1300, 1400, 1450]]
)
def test_rerolls_go_through_every_even_split_from_the_closest_on(ratings):
    had, gaps = [], []
    for _ in range(10):
        chosen = decide(solos(*ratings), "m", PUBLISHED, BalanceRules(), wishes=Wishes(had=had)).chosen
        had.append(chosen.team_1 if 0 in chosen.team_1 else chosen.team_2)
        gaps.append(chosen.gap)
    assert len(set(map(frozenset, had))) == 10
    every_gap = (abs(2 * (ratings[0] + a + b) - sum(ratings)) / 3 for a, b in combinations(ratings[1:], 2))
    assert gaps == approx(sorted(every_gap))
    with pytest.raises(CannotSplit, match="has had every split"):
        decide(solos(*ratings), "m", PUBLISHED, BalanceRules(), wishes=Wishes(had=had))
