"""The balancer counts credits, and stays exact. Each expected split is from trying them all."""

from itertools import count, product
from math import pi, sqrt
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from matchmaking.core.aims import Aim, rank_among_splits
from matchmaking.core.decisions import Decision, appraise, decide
from matchmaking.core.parties import Member, Split
from matchmaking.core.preferences import Wishes
from matchmaking.core.queue_wave import PUBLISHED_WAVES, Entrant, Ticket, form_wave
from matchmaking.core.rules import BalanceRules
from matchmaking.models import BalanceDecision, Lobby, LobbyChange
from ratings.core.rules import PUBLISHED
from ratings.core.team_skill import TEAM_SKILL_SCORES
from ratings.models import MatchRating, RuleSet
from tests.support.erasure import erase
from tests.support.history import HEADER, MINUTE, command, game, import_matches, ledger, work_off_jobs
from tests.support.lab import switch_to
from tests.support.leagues import IN_HOUSE, WITH_EVERYTHING, go_live_with, import_league
from tests.support.pages import text_of

STRENGTHS = st.tuples(st.integers(600, 1500), st.integers(60, 200))
LOBBIES = st.lists(st.lists(STRENGTHS, min_size=1, max_size=3), min_size=2, max_size=7)
CREDITS = st.tuples(st.sampled_from([0, 130]), st.sampled_from([0, 45, -30]), st.sampled_from([0, 20, -176]))


def parties_of(lobby):
    keys = count()
    return [tuple(Member(next(keys), *strength) for strength in party) for party in lobby]


def every_split(parties):
    """Both ways round."""
    for pick in product([0, 1], repeat=len(parties)):
        if 0 < sum(pick) < len(parties):
            yield Split(
                *(tuple(p for p, s in zip(parties, pick, strict=True) if s == side) for side in (0, 1))
            )


def lead(split, short, party, side):
    first, second = (
        fmean(m.rating + party * (len(p) - 1) for p in team for m in p) + short * sum(map(len, team))
        for team in split
    )
    return first - second + side


def score(split, credits):
    return split.head_count_difference, round(abs(lead(split, *credits)), 6)


def decided(parties, credits, **options):
    balance = BalanceRules(credits[0], party_credit=credits[1], side_credits={"dominion": credits[2]})
    return decide(parties, "m", PUBLISHED, balance, aim=Aim.of(PUBLISHED, balance, "dominion"), **options)


@given(LOBBIES, CREDITS)
def test_the_best_splits_their_sides_and_their_ranks_are_those_of_brute_force(lobby, credits):
    parties = parties_of(lobby)
    decision = decided(parties, credits)
    teams = (split for split in every_split(parties) if parties[0] in split.side_1)
    due = sorted(min(score(split, credits), score(split.swapped(), credits)) for split in teams)
    options = [decision.chosen, *decision.runners_up]
    assert [score(decision.split_of(option), credits) for option in options] == due[:6]
    for option, (unevenness, gap) in zip(options, due, strict=False):
        assert decision.counted_gap(option) == approx(gap, abs=1e-5)
        rank = rank_among_splits(decision.split_of(option), PUBLISHED, decision.aim(PUBLISHED))
        assert rank == 1 + sum(other < (unevenness, gap) for other in due)
    assert Decision.from_json(decision.to_json()) == decision


@given(LOBBIES, CREDITS)
def test_the_win_chance_is_glickos_with_the_credits_added_to_the_lead(lobby, credits):
    decision = decided(parties_of(lobby), credits)
    split = decision.split_of(decision.chosen)
    variance = sum(fmean(m.rd**2 for party in side for m in party) for side in split)
    g = 1 / sqrt(1 + 3 * variance / 173.7178**2 / pi**2)
    assert decision.chosen.win_chance == approx(1 / (1 + 10 ** (-g * lead(split, *credits) / 400)), abs=1e-6)


@settings(max_examples=50)
@given(LOBBIES, CREDITS)
def test_keeping_a_pair_apart_leaves_the_closest_split_with_credits(lobby, credits):
    parties = parties_of(lobby)
    pair = parties[0], parties[1]
    decision = decided(parties, credits, wishes=Wishes([(pair[0][0].player, pair[1][0].player)]))

    def cost(split):
        unevenness, gap = score(split, credits)
        return unevenness, (pair[0] in split.side_1) == (pair[1] in split.side_1), gap

    assert cost(decision.split_of(decision.chosen)) == min(map(cost, every_split(parties)))


@settings(max_examples=50)
@given(LOBBIES, st.sampled_from([0.05, -0.4]))
def test_team_skill_aims_at_an_even_chance_with_its_own_term_for_the_side(lobby, edge):
    parties, balance = parties_of(lobby), BalanceRules(even_chance=True)
    aim = Aim.of(TEAM_SKILL_SCORES, balance, "dominion", edge)

    def unfairness(option):
        return option.players_short, abs(option.win_chance - 0.5)

    best = min(unfairness(appraise(split, TEAM_SKILL_SCORES, aim)) for split in every_split(parties))
    assert unfairness(decide(parties, "m", TEAM_SKILL_SCORES, balance, aim=aim).chosen) == approx(
        best, abs=1e-9
    )


@settings(max_examples=50)
@given(st.lists(st.integers(600, 1500), min_size=8, max_size=8), CREDITS)
def test_a_wave_counts_the_credits_too(ratings, credits):
    groups = [[0, 1, 2], [3], [4], [5], [6], [7]]
    queue = [
        Ticket(n, tuple(Entrant(p, ratings[p], 80, 30) for p in group), True)
        for n, group in enumerate(groups)
    ]
    (lobby,) = form_wave("w", queue, 4, PUBLISHED, PUBLISHED_WAVES, Aim(*credits)).lobbies
    decision = lobby.decision
    best = min(score(split, credits) for split in every_split(decision.parties))
    assert score(decision.split_of(decision.chosen), credits) == best
    assert decision.wave.matched_gap == approx(best[1], abs=1e-5)


def test_credits_move_the_stored_chances_and_no_rating(server):
    import_league(WITH_EVERYTHING, 40)
    before, chances = ledger(), MatchRating.objects.order_by("match").values_list("win_chance", flat=True)
    plain = list(chances.all())
    go_live_with(short_side_credit=100, party_credit=30, side_credits={"dominion": 50, "team_clash": -70})
    assert ledger() == before
    assert all(old != new for old, new in zip(plain, chances.all(), strict=True))

    # A live result is rated as a tail of one, and must get the chance that its lobby was given.
    sides = server.lobby("m", "new-a new-b", "new-c", minute=15)
    server.result("m", " ".join(sides["team_1"]), " ".join(sides["team_2"]))
    assert chances.last() == approx(BalanceDecision.objects.get().decision.chosen.win_chance)
    assert chances.last() > 0.5 or len(sides["team_1"]) == 1
    assert "are right" in command("verify")[1]


def test_a_lobby_a_reroll_and_a_wave_give_the_weaker_team_the_better_side_of_their_mode(server, staff):
    import_matches(HEADER + game("1", "strong", "weak", -MINUTE))
    go_live_with(side_credits={"dominion": 100, "team_clash": -100})
    for n in range(4):
        assert server.lobby(f"d{n}", "strong", "weak")["team_1"] == ["weak"]
        assert server.lobby(f"c{n}", "strong", "weak", mode="team_clash")["team_2"] == ["weak"]
        tickets = [{"party": ["strong"]}, {"party": ["weak"]}]
        wave = server.call(
            "waves", {"wave_id": f"w{n}", "mode": "dominion", "side_size": 1, "tickets": tickets}
        )
        assert wave["lobbies"][0]["team_1"] == ["weak"]
    page = text_of(staff.get(Lobby.objects.get(external_id="c0").get_absolute_url()))
    assert (
        "Side 2 counts as 100 points stronger, because it is the better side to have in Team Clash." in page
    )

    server.lobby("four", "strong", "weak", "x", "y")
    server.call("lobbies/four/reroll", {"attempt": 1})
    chosen = LobbyChange.objects.get().decision.chosen
    assert chosen.counted_gap == approx(abs(chosen.mean_1 - chosen.mean_2 + 100))
    assert chosen.mean_1 <= chosen.mean_2


def test_team_skills_lobby_expects_of_a_side_what_its_ledger_then_does(server):
    import_league(IN_HOUSE, 80)
    switch_to("team_skill_scores")
    sides = server.lobby("m", "sim-1", "sim-2", "sim-3", minute=15, mode="team_deathmatch")
    server.result("m", " ".join(sides["team_1"]), " ".join(sides["team_2"]), mode="team_deathmatch")
    decision = BalanceDecision.objects.get().decision
    assert decision.side_credit < 0
    assert decision.chosen.win_chance == approx(MatchRating.objects.get(match__external_id="m").win_chance)


@pytest.mark.django_db
def test_a_sides_credit_follows_a_mode_whose_name_is_erased(admin):
    command("add_mode", "Zorblax cup")
    import_matches(HEADER + game("1", "Zorblax", "b", mode="Zorblax cup"))
    go_live_with(side_credits={"zorblax_cup": 90})
    erase(admin, "Zorblax")
    work_off_jobs()
    rated = MatchRating.objects.get()
    assert "zorblax" not in rated.mode
    assert RuleSet.objects.latest("pk").credits.side_credits == {rated.mode: 90}
    assert "are right" in command("verify")[1]
