"""Under team skill a forecast depends on its players' recent draws, wherever it is made."""

from statistics import NormalDist

import pytest
from pytest import approx

from elefrac_admin.jobs.reporting import unobserved
from matchmaking.cases.what_if import what_if
from matchmaking.core.decisions import Decision
from matchmaking.lab.trials import trial_of
from matchmaking.models import BalanceDecision
from matchmaking.reviews.match import review_match
from ratings.models import Match, MatchRating, RuleSet
from tests.support.corrections import correct
from tests.support.history import HEADER, MINUTE, T0, exported, game, import_matches
from tests.support.lab import switch

DRAWS, WINS = 12, 3


@pytest.fixture
def duellists(admin):
    """They draw for a while, and then `a` wins."""
    switch(admin, "team_skill")
    draws = [game(f"d{n}", "a", "b", n * MINUTE, results=("draw", "draw")) for n in range(DRAWS)]
    wins = [game(f"w{n}", "a", "b", (DRAWS + n) * MINUTE) for n in range(WINS)]
    import_matches(HEADER + "".join(draws + wins))


def rated_chance(match_id):
    return MatchRating.objects.get(match__external_id=match_id).win_chance


def documented_chance(decision, draws):
    """Of the favourite, by the formulas in docs/team-skill.md and the preset's constants."""
    weaker, stronger = sorted((party[0] for party in decision.parties), key=lambda member: member.rating)
    draw_chance = (1 - 0.95 * 0.95**draws) * 0.95**WINS
    lead = stronger.rating - weaker.rating - 0.7 * (stronger.rd - weaker.rd)
    luck = 2 * 200**2
    margin = NormalDist(0, luck**0.5).inv_cdf((1 + draw_chance) / 2)
    performance = NormalDist(lead, (luck + stronger.rd**2 + weaker.rd**2 + 2 * 5**2) ** 0.5)
    win, loss = 1 - performance.cdf(margin), performance.cdf(-margin)
    return 0.92 * win / (win + loss) + 0.04


def favourite(option):
    return max(option.win_chance, 1 - option.win_chance)


def test_a_lobby_its_rating_and_its_review_have_the_documented_chance(duellists, server):
    server.lobby("next", "a", "b", minute=30)
    server.result("next", "a", "b", minute=30)
    decision = BalanceDecision.objects.get().decision
    expected = approx(documented_chance(decision, DRAWS))

    assert favourite(decision.chosen) == expected
    assert rated_chance("next") == expected
    assert what_if(review_match(Match.objects.get(external_id="next")), "", {}).played.win_chance == expected


def test_a_wave_has_the_documented_chance(duellists, server):
    wave = {"wave_id": "w", "mode": "dominion", "side_size": 1, "formed_at": (T0 + 30 * MINUTE).isoformat()}
    server.call("waves", wave | {"tickets": [{"party": [player], "accepted": True} for player in "ab"]})
    decision = BalanceDecision.objects.get().decision
    assert favourite(decision.chosen) == approx(documented_chance(decision, DRAWS))


def test_a_lobby_in_the_past_sees_only_the_draws_before_it(duellists, server):
    server.lobby("late", "a", "b", minute=DRAWS + 1.999)
    assert favourite(BalanceDecision.objects.get().decision.chosen) == approx(rated_chance("w2"), abs=1e-5)


def test_a_voided_draw_no_longer_counts(duellists, admin, server):
    correct(admin, "void", "d4")
    server.lobby("next", "a", "b", minute=30)
    decision = BalanceDecision.objects.get().decision
    assert favourite(decision.chosen) == approx(documented_chance(decision, DRAWS - 1))


def test_the_lab_forecasts_a_duel_as_it_was_rated(duellists):
    trial = trial_of(RuleSet.objects.get(name="team_skill"), None, unobserved)
    scored = MatchRating.objects.order_by("played_at")[(DRAWS + WINS) * 3 // 5 :]
    assert trial.balance["favourite_balanced"] == approx(sum(map(favourite, scored)) / len(scored))


def test_the_export_has_no_volatility_under_team_skill(duellists):
    assert {float(row["volatility"]) for row in exported().values()} == {0}


def test_a_decision_under_the_published_rules_holds_no_draw_rate(server):
    server.lobby("m", "a", "b")
    decision = BalanceDecision.objects.get().decision
    assert [party[0].draw_excess for party in decision.parties] == [0, 0]

    stored = decision.to_json()
    for (member,) in stored["parties"]:
        del member["draw_excess"]
    assert Decision.from_json(stored) == decision
