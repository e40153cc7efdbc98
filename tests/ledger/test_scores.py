"""Scores, sides and maps as evidence, against sums that are worked out here."""

from datetime import date
from math import exp, log, sqrt
from random import Random
from statistics import NormalDist, fmean

import numpy as np
import pytest
from pytest import approx

from matchmaking.core.simulation.community import make_community
from matchmaking.core.simulation.matches import Simulation
from matchmaking.core.simulation.scoreboards import Pitch
from ratings.core import conditions
from ratings.core.batches import Batch, batches_of
from ratings.core.engine import Engine
from ratings.core.fitting import History, fit
from ratings.core.records import Appearance, MatchRecord
from ratings.core.rules import PUBLISHED
from ratings.core.seeding import origins_for
from ratings.core.team_skill import TEAM_SKILL, TEAM_SKILL_SCORES, TeamSkillRules
from tests.support.history import MINUTE, T0


def duel(number, scores=(None, None), own=(None, None), winner=1, **facts):
    """Each is between two new players."""
    humans = tuple(Appearance(2 * number + n, n + 1, score=own[n]) for n in (0, 1))
    return MatchRecord(
        number,
        f"m{number}",
        T0 + number * MINUTE,
        "dominion",
        winner,
        humans,
        team_1_score=scores[0],
        team_2_score=scores[1],
        **facts,
    )


def played(rules, matches, **options):
    return Engine(rules, origins_for(rules, {}), **options).play(Batch.of(matches))


def simulated(matches, pitch, seed=1):
    community = make_community(40, seed)
    keys = {player.player_id: player.key for player in community}
    games = Simulation(community, date(2025, 1, 1), 365, seed, pitch).run(matches)
    return [game.report._replace(pvp_stats=False).as_record(keys.__getitem__) for game in games]


USUAL = [duel(n, (250, 150)) for n in range(5)]


def test_a_margin_is_read_as_the_lead_itself_at_full_weight():
    rules = TeamSkillRules(draw_chance=0, team_score_weight=1, team_score_scale=1)
    last = played(rules, [*USUAL, duel(5, (250, 12))]).terms[-2]
    # Margins of 100 make a deviation of 100 / 0.5298. The lead's own is 400: four variances of 200 squared.
    assert last["rating_after"] - 1000 == approx(200**2 / 400 * 238 / (100 / 0.5298))
    assert last["rd_after"] == approx(200 * sqrt(1 - 1 / 4))


@pytest.mark.parametrize("scores", [(None, None), (3, None), (12, 250)])
def test_a_match_without_a_usable_margin_is_rated_by_its_result(scores):
    assert (
        played(TEAM_SKILL_SCORES, [*USUAL, duel(5, scores)]).terms[-2:].tobytes()
        == played(TEAM_SKILL, [duel(5)]).terms.tobytes()
    )


def test_own_scores_are_a_kalman_update_of_the_difference():
    rules = TeamSkillRules(draw_chance=0, own_score_weight=0.5, own_score_points=600)
    plain, rated = (
        played(TeamSkillRules(draw_chance=0), [duel(0)]).terms[0],
        played(rules, [duel(0, own=(10, 30))]),
    )
    variance, noise = plain["rd_after"] ** 2, 200**2 / 0.5
    surprise = 600 * (10 - 30) / 20 - 2 * (plain["rating_after"] - 1000)
    assert rated.score_terms["for_own_score"][0] == approx(variance / (2 * variance + 2 * noise) * surprise)
    assert rated.terms["bonus"][0] == rated.score_terms["for_own_score"][0]


def test_a_sides_advantage_is_pulled_towards_none_and_winners_first_is_ignored():
    rules = TeamSkillRules(draw_chance=0, side_weight=1)
    # Side 1 wins two in three. The first two matches are not counted, since one side had won all before them.
    mixed = [duel(n, winner=2 if n % 3 == 1 else 1) for n in range(303)]
    assert played(rules, mixed).forecasts[-1, 2] == approx(NormalDist().cdf(1.2533 * 100 / (300 + 200)))
    artefact = [duel(n, winner=1 if n < 300 else 1 + n % 2) for n in range(340)]
    assert played(rules, artefact).forecasts[:, 2] == approx(0.5, abs=0.005)


def test_conditions_agree_with_counting_each_window(monkeypatch):
    monkeypatch.setattr(conditions, "WINDOW", 30)
    random = Random(1)
    rows = [
        (winner, random.randrange(3), {1: 1, 2: -1, 0: 0}[winner] * random.randint(1, 99))
        for winner in random.choices([0, 1, 2], [1, 5, 3], k=120)
    ]
    facts = np.array([(*row, False) for row in rows], conditions.FACTS)
    trusted, net = ~conditions.lists_winners_first(facts), np.sign(facts["lead"])
    for n in range(60, 120):
        window = range(n - 30, n)
        size = exp(fmean(log(abs(rows[k][2])) for k in window if rows[k][2]))
        decided = [k for k in window if trusted[k] and net[k]]
        on_map = [k for k in decided if rows[k][1] == rows[n][1] != 0]
        of_mode = sum(net[decided]) / (len(decided) + 200)
        of_map = sum(net[k] - of_mode for k in on_map) / (len(on_map) + 100)
        assert conditions.margins(facts)[n] == approx(rows[n][2] * 0.5298 / size)
        assert [edge[n] for edge in conditions.edges(facts)] == approx([1.2533 * of_mode, 1.2533 * of_map])


def test_scores_change_nothing_under_released_rules_and_compiling_changes_nothing():
    matches = simulated(150, Pitch(50, 50))
    bare = [
        m._replace(team_1_score=None, map=None, humans=tuple(h._replace(score=None) for h in m.humans))
        for m in matches
    ]
    for rules in (PUBLISHED, TEAM_SKILL):
        assert played(rules, matches).terms.tobytes() == played(rules, bare).terms.tobytes()
    plain, compiled = (
        played(TEAM_SKILL_SCORES, matches, compiled=how).score_terms.view(float) for how in (False, True)
    )
    assert plain.any()
    assert compiled == approx(plain, abs=1e-9)


def test_fitting_finds_what_was_put_in_and_little_where_there_is_nothing():
    def fitted(pitch):
        matches = simulated(2000, pitch)
        rules = fit(History(batches_of(matches)), TEAM_SKILL_SCORES)
        rated = played(rules, matches, compiled=True).only_rated()
        return rules, abs(rated.score_terms["side_advantage"][-2000:]).mean()

    (telling, no_advantage), (noisy, advantage) = (
        fitted(Pitch()),
        fitted(Pitch(120, scores_follow_skill=False)),
    )
    assert telling.own_score_weight > 0.1 > 0.02 > noisy.own_score_weight
    assert advantage > 10 * no_advantage
