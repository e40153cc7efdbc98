from collections import Counter
from functools import cache
from itertools import combinations, combinations_with_replacement, count
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from matchmaking.core.decisions import Decision
from matchmaking.core.queue_wave import PUBLISHED_WAVES, Band, Entrant, Ticket, Wait, WaveRules, form_wave
from matchmaking.core.queue_wave.comparison import (
    Arrival,
    Traffic,
    by_waves,
    compare,
    first_come,
    outcome_of,
    simulated_queue,
)
from ratings.core.rules import PUBLISHED


def party(size, rating=1000, level=30):
    return [(rating, level)] * size


def solos(number, rating=1000, level=30):
    return [party(1, rating, level)] * number


def parties(*sizes, level=30):
    return [party(size, level=level) for size in sizes]


def queue_of(groups, declined=()):
    """Each group is its members' ratings and levels. Players are numbered from 0, in queue order."""
    keys = count()
    return [
        Ticket(n, tuple(Entrant(next(keys), rating, 80, level) for rating, level in group), n not in declined)
        for n, group in enumerate(groups)
    ]


def wave_of(groups, side_size=5, declined=(), rules=PUBLISHED_WAVES):
    return form_wave("w", queue_of(groups, declined), side_size, PUBLISHED, rules)


def waiting(wave):
    return {ticket.position: why for ticket, why in wave.waiting}


def positions(wave):
    return [[ticket.position for ticket in lobby.tickets] for lobby in wave.lobbies]


def levels(wave):
    return sorted(sorted(e.level for t in lobby.tickets for e in t.entrants) for lobby in wave.lobbies)


def shapes(wave):
    def written(lobby):
        return " ".join(sorted(("".join(map(str, lobby.shape(team))) for team in (1, 2)), reverse=True))

    return sorted(map(written, wave.lobbies), reverse=True)


def teams(lobby):
    return sorted([sorted(lobby.decision.chosen.team_1), sorted(lobby.decision.chosen.team_2)])


def test_only_accepted_tickets_take_part():
    wave = wave_of(solos(11), declined=[2])
    assert waiting(wave) == {2: Wait.NOT_ACCEPTED}
    assert positions(wave) == [[0, 1, *range(3, 11)]]


def test_of_214_solos_the_last_4_wait():
    random = Random(1)
    wave = wave_of([party(1, random.gauss(1000, 200), random.randint(1, 40)) for _ in range(214)])
    assert len(wave.lobbies) == 21
    assert waiting(wave) == dict.fromkeys([210, 211, 212, 213], Wait.QUEUED_LAST)


@pytest.mark.parametrize(("side_size", "lobbies", "left"), [(1, 20, 1), (3, 6, 5), (7, 2, 13), (12, 1, 17)])
def test_sides_may_be_of_any_size(side_size, lobbies, left):
    wave = wave_of(solos(41), side_size)
    assert (len(wave.lobbies), list(waiting(wave))) == (lobbies, list(range(41 - left, 41)))


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ([], {}),
        ([1, 2], dict.fromkeys([0, 1], Wait.TOO_FEW_PLAYERS)),
        ([6, 5, 5], {0: Wait.PARTY_TOO_LARGE}),
        ([4, 4, 4], dict.fromkeys([0, 1, 2], Wait.NO_FIT)),
        ([5, 3, 2, 2], {3: Wait.QUEUED_LAST}),
        ([5, 3, 1, 2], {2: Wait.NO_FIT}),  # without the last party there would be no lobby
        ([4, 5, 5], {0: Wait.NO_FIT}),
    ],
)
def test_each_ticket_that_waits_has_its_reason(sizes, expected):
    assert waiting(wave_of(parties(*sizes))) == expected


def test_a_party_has_its_members_mean_rating_and_level():
    (ticket,) = queue_of([[(900, 12), (1300, 31)]])
    assert (ticket.matched_rating(PUBLISHED_WAVES), ticket.level) == (1100, 21.5)


@pytest.mark.parametrize(("level", "points"), [(1, 100), (2, 90), (6, 50), (10, 10), (11, 0), (None, 0)])
def test_a_low_level_is_matched_as_if_lower_rated(level, points):
    (ticket,) = queue_of([party(1, 1000, level)])
    assert ticket.matched_rating(PUBLISHED_WAVES) == 1000 - points


def test_the_handicap_chooses_the_sides_and_the_record_keeps_the_real_ratings():
    groups = [party(1, 1100, 1), party(1, 1060), party(1, 1040), party(1, 1010)]
    (lobby,) = wave_of(groups, 2).lobbies
    assert teams(lobby) == [[0, 1], [2, 3]]  # 1000 + 1060 against 1040 + 1010
    assert [member.rating for (member,) in lobby.decision.parties] == [1100, 1060, 1040, 1010]
    assert (lobby.decision.chosen.gap, lobby.decision.wave.matched_gap) == (55, 5)
    assert "5.0 points apart with the handicap" in lobby.decision.explanation()

    (lobby,) = wave_of(groups, 2, rules=WaveRules(handicap_at_level_1=0)).lobbies
    assert teams(lobby) == [[0, 3], [1, 2]]


def test_the_handicap_chooses_the_lobby_too():
    wave = wave_of([party(1, 1010, 7), party(1, 1000, 15), party(1, 990, 15), party(1, 980, 15)], 1)
    assert positions(wave) == [[0, 3], [1, 2]]


def test_bands_part_at_levels_7_and_20():
    wave = wave_of([party(1, level=level) for level in (6, 7, 19, 20, 1, 99)], 1)
    assert levels(wave) == [[1, 6], [7, 19], [20, 99]]
    assert [lobby.band for lobby in wave.lobbies] == [Band.LOW, Band.MIDDLE, Band.HIGH]


def test_a_party_is_banded_by_its_mean_level_and_an_unknown_level_is_in_the_middle():
    mixed, unknown = [(1000, 2), (1000, 30)], party(2, level=None)
    wave = wave_of([mixed, party(2, level=3), party(2), unknown, party(2, level=3), party(2)], 2)
    assert positions(wave) == [[0, 3], [1, 4], [2, 5]]


def test_the_left_over_nearest_the_next_band_join_it():
    wave = wave_of([party(1, level=level) for level in (6, 1, 2, 18, 8, 25, 9, 12)], 1)
    assert levels(wave) == [[1, 2], [6, 8], [9, 12], [18, 25]]


def test_too_few_for_bands_still_play():
    assert levels(wave_of(solos(3, level=2) + solos(3, level=12) + solos(4))) == [
        [2] * 3 + [12] * 3 + [30] * 4
    ]


def test_a_band_leaves_the_solos_that_parties_in_another_need():
    wave = wave_of(solos(12, level=3) + parties(4, 4, 4, 4, 4, 4, 4, 4, 3, 3))
    assert shapes(wave) == ["41 41"] * 4 + ["311 311"]


def test_a_band_keeps_a_party_that_has_no_twin_anywhere():
    wave = wave_of(parties(2, *[1] * 8, level=3) + solos(10))
    assert levels(wave) == [[3] * 10, [30] * 10]


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ([5, 5, 4, 4, 1, 1], ["5 5", "41 41"]),
        ([3, 3, 2, 2, *[1] * 10], ["32 32", "11111 11111"]),
        ([3, 3, 3, 3, 2, 2, 1, 1, 1, 1], ["32 32", "311 311"]),
        ([2, 2, 2, 2, *[1] * 12], ["221 221", "11111 11111"]),
        ([2] * 6 + [1] * 8, ["221 221", "2111 2111"]),
        ([3, 3, 2, *[1] * 12], ["311 311", "2111 11111"]),
        ([4, 1, 3, 2], ["41 32"]),
    ],
)
def test_like_shapes_meet_in_order_and_spare_the_solos(sizes, expected):
    wave = wave_of(parties(*sizes))
    assert (shapes(wave), wave.waiting) == (expected, [])


def test_lobbies_fill_from_the_highest_rating_down():
    ratings = Random(2).sample(range(800, 1400, 20), 30)
    wave = wave_of([party(1, rating) for rating in ratings])
    found = sorted(sorted(ratings[position] for position in lobby) for lobby in positions(wave))
    assert found == [list(range(lowest, lowest + 200, 20)) for lowest in (800, 1000, 1200)]


def test_parties_get_the_solos_nearest_their_rating():
    wave = wave_of([party(4, 700), party(4, 700), *solos(2, 720), *solos(10, 1200)])
    assert positions(wave)[0] == [0, 1, 2, 3]


def test_mirrored_shapes_come_before_a_closer_split():
    (lobby,) = wave_of([party(2, 1200), party(2, 800), *solos(6)]).lobbies
    decision = lobby.decision
    assert (lobby.shape(1), decision.chosen.gap) == ([2, 1, 1, 1], 160)  # both pairs together would make it 0
    assert (decision.wave.mirrored_splits, decision.equally_even) == (20, 26)
    assert "Of the 20 ways to make a 5v5 with the parties mirrored" in decision.explanation()
    assert Decision.from_json(decision.to_json()) == decision


def test_the_record_says_when_no_split_could_mirror():
    (lobby,) = wave_of(parties(2, *[1] * 8)).lobbies
    assert lobby.decision.explanation().startswith("No split could mirror the parties. Of the 56 ways")


def test_lobby_numbers_follow_the_queue_and_so_hide_the_ratings():
    wave = wave_of(solos(2, 900) + solos(2, 1500) + solos(2, 1200), 1)
    assert [(lobby.match_id, lobby.tickets[0].position) for lobby in wave.lobbies] == [
        ("w-1", 0),
        ("w-2", 2),
        ("w-3", 4),
    ]


SIZES = st.lists(st.sampled_from([1, 1, 1, 1, 2, 2, 3, 4, 5, 6]), min_size=8, max_size=40)


@settings(max_examples=100)
@given(SIZES, st.integers(1, 9), st.integers(0, 999))
def test_no_party_is_split_nobody_is_lost_or_doubled_and_every_lobby_is_full(sizes, side_size, seed):
    random = Random(seed)
    groups = [party(size, random.randint(400, 1800), random.choice([None, 1, 6, 12, 30])) for size in sizes]
    declined = random.sample(range(40), 3)
    wave = wave_of(groups, side_size, declined)
    sides = [side for lobby in wave.lobbies for side in teams(lobby)]
    waiters = [[entrant.player for entrant in ticket.entrants] for ticket, _ in wave.waiting]

    assert all(len(side) == side_size for side in sides)
    assert sorted(player for group in sides + waiters for player in group) == list(
        range(sum(map(len, groups)))
    )
    for ticket in queue_of(groups, declined):
        members = {entrant.player for entrant in ticket.entrants}
        assert any(members <= set(group) for group in (sides + waiters if ticket.accepted else waiters))


def every_split(tickets):
    """The gap in rating sums of each split into equal sides, and whether it mirrors."""

    def points(side):
        return sum(e.rating - 10 * max(0, 11 - e.level) for ticket in side for e in ticket.entrants)

    for number in range(1, len(tickets)):
        for side in combinations(tickets, number):
            other = [ticket for ticket in tickets if ticket not in side]
            sizes_1, sizes_2 = (sorted(ticket.size for ticket in s) for s in (side, other))
            if sum(sizes_1) == sum(sizes_2):
                yield abs(points(side) - points(other)), sizes_1 == sizes_2


@pytest.mark.parametrize("side_size", [2, 3, 5, 7])
def test_each_split_is_the_best_of_all_that_mirror_or_else_of_all(side_size):
    queue = simulated_queue(70, Traffic(side_size=side_size, party_percent=20), Random(side_size))
    for lobby in form_wave("w", queue, side_size, PUBLISHED).lobbies:
        splits = list(every_split(lobby.tickets))
        mirrored = [gap for gap, mirrors in splits if mirrors]
        assert lobby.decision.wave.matched_gap * side_size == approx(min(mirrored or [g for g, _ in splits]))
        assert (lobby.mirrored, lobby.decision.wave.mirrored_splits) == (bool(mirrored), len(mirrored) // 2)


@cache
def every_side(side_size):
    choices = (combinations_with_replacement(range(1, side_size + 1), n + 1) for n in range(side_size))
    return [Counter(sizes) for choice in choices for sizes in choice if sum(sizes) == side_size]


@cache
def best_outcome(sizes, side_size):
    """By trying everything: the most lobbies, then the most of them mirrored."""
    best, have = (0, 0), Counter(sizes)
    for first, second in combinations_with_replacement(every_side(side_size), 2):
        if first + second <= have:
            lobbies, mirrored = best_outcome(tuple(sorted((have - first - second).elements())), side_size)
            best = max(best, (lobbies + 1, mirrored + (first == second)))
    return best


@pytest.mark.parametrize("side_size", [3, 4, 5, 6])
def test_no_packing_makes_more_lobbies_and_unlike_shapes_meet_only_to_save_a_wait(side_size):
    random = Random(side_size)
    for _ in range(60):
        sizes = [
            min(side_size, random.choice([1, 1, 1, 2, 2, 3, 4, 5])) for _ in range(random.randint(4, 15))
        ]
        wave = wave_of([party(size, level=random.choice([3, 12, 30])) for size in sizes], side_size)
        assert len(wave.lobbies) == best_outcome(tuple(sorted(sizes)), side_size)[0]
        if side_size <= 5:
            playing = tuple(sorted(ticket.size for lobby in wave.lobbies for ticket in lobby.tickets))
            assert sum(lobby.mirrored for lobby in wave.lobbies) == best_outcome(playing, side_size)[1]


def test_both_methods_are_measured_on_the_same_arrivals():
    groups = [
        party(2, 1000, 20),
        party(1, 1100, 25),
        party(1, 1300, 40),
        party(2, 1040, 22),
        party(1, 900, 20),
    ]
    arrivals = list(map(Arrival, [10, 20, 30, 70, 80], queue_of(groups)))

    greedy = outcome_of(list(first_come(arrivals, 2)), arrivals)
    assert greedy == ([200], [300], [20], 1, [20, 20, 10, 0], 3)
    waves = outcome_of(list(by_waves(arrivals, Traffic(side_size=2, timer_seconds=25))), arrivals)
    assert waves == ([200], [300], [20], 1, [40, 40, 30, 20], 3)


def test_on_a_busy_queue_waves_trade_waiting_for_like_lobbies():
    waves, greedy = (outcome.figures() for outcome in compare(Traffic(players_per_wave=100)))
    assert waves["level_spread"] < greedy["level_spread"]
    assert waves["mismatched"] < greedy["mismatched"]
    assert waves["mean_wait"] > greedy["mean_wait"]
