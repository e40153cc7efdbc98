from datetime import timedelta
from math import exp
from random import Random

import numpy as np
import pytest
from pytest import approx

from ratings.core.batches import batches_of
from ratings.core.fitting import training_size, tuning
from ratings.core.fitting.search import best_constants
from ratings.core.parameters import Tunable
from ratings.core.records import Appearance, LevelReport, Standing
from ratings.core.rules import PUBLISHED
from ratings.core.scoring import log_loss
from ratings.core.team_skill import QUEUE_SKILL, TEAM_SKILL
from tests.support.history import T0
from tests.support.records import BOUNDS, fit, match, predict, rate_match, starting_standing

EVERY_MODEL = pytest.mark.parametrize("rules", [PUBLISHED, QUEUE_SKILL, TEAM_SKILL])


def history(length, extra_player=450):
    """Simulated: sixteen players, in a game where a player up is worth `extra_player` points."""
    random = Random(1)
    skills = [random.gauss(0, 200) for _ in range(16)]

    def appearance(key):
        stats = [round(random.lognormvariate(2 + sign * skills[key] / 600, 0.4)) for sign in (1, 0, -1, 1)]
        return Appearance(key, None, random.choice([None, 1]), *stats, left=random.random() < 0.03)

    def game(number):
        lobby = random.sample(range(16), random.randint(2, 6))
        sides = lobby[::2], lobby[1::2]
        ahead, behind = (sum(skills[key] + extra_player + random.gauss(0, 200) for key in s) for s in sides)
        winner = 0 if random.random() < 0.2 else 1 if ahead > behind else 2
        facts = {"played_at": T0 + timedelta(days=number), "mode": random.choice(["dominion", "team_clash"])}
        return match(*([appearance(key) for key in side] for side in sides), winner, **facts)

    return [game(number) for number in range(length)]


def test_training_is_the_first_three_fifths_rounded_down():
    assert [training_size(n) for n in (0, 1, 5, 160, 2093)] == [0, 0, 3, 96, 1255]


@pytest.mark.parametrize("rules", [QUEUE_SKILL, TEAM_SKILL])
def test_predictions_are_those_of_rating_one_match_at_a_time(rules):
    games, ladders, chances = history(120), {}, []
    for game in games:
        ladder = ladders.setdefault(game.mode if rules.per_mode else "all", {})
        before = {human.player: ladder.get(human.player, starting_standing(rules)) for human in game.humans}
        forecast, changes = rate_match(game, before, rules)
        ladder |= {
            c.player: Standing(c.rating_after, c.rd_after, c.volatility_after, c.number, game.played_at)
            for c in changes
        }
        chances.append(forecast.win_chance)
    assert [p.chance for p in predict(games, rules)] == approx(chances, abs=1e-9)


def test_a_rating_per_mode_learns_nothing_from_other_modes():
    games = [match([0], [1]), match([0], [1], mode="team_clash"), match([0], [1])]
    _, other_mode, same_mode = predict(games, QUEUE_SKILL)
    assert other_mode.chance == 0.5 < same_mode.chance
    assert predict(games, QUEUE_SKILL._replace(per_mode=False))[1].chance > 0.5


def test_draws_among_strangers_change_no_forecast():
    theirs = [match([0], [1]), match([0], [1]), match([0], [1])]
    strangers = [match([2], [3], winner=0)] * 10
    assert predict(strangers + theirs, TEAM_SKILL)[10:] == predict(theirs, TEAM_SKILL)


@pytest.mark.parametrize("margins", [(450, 0), (0, 450)])
def test_learning_draws_helps_after_a_patch_changes_how_common_they_are(margins):
    random = Random(1)
    skills = [random.gauss(0, 200) for _ in range(16)]

    def game(margin):
        """Simulated: a 2v2, drawn if the sides perform within `margin`."""
        lobby = random.sample(range(16), 4)
        ahead, behind = (sum(random.gauss(skills[key], 200) for key in s) for s in (lobby[:2], lobby[2:]))
        return match(lobby[:2], lobby[2:], 0 if abs(ahead - behind) < margin else 1 if ahead > behind else 2)

    games = [game(margin) for margin in margins for _ in range(500)]
    learning, fixed = (
        log_loss(predict(games, fit(games[:500], rules))[500:]).value
        for rules in (TEAM_SKILL, TEAM_SKILL._replace(draw_learning=0))
    )
    assert learning < fixed


def test_levels_set_the_published_starting_point():
    assert predict([match([0], [1])], PUBLISHED, {0: [LevelReport(T0, 30, 10)]})[0].chance > 0.5


@EVERY_MODEL
def test_changing_a_later_result_changes_no_earlier_prediction(rules):
    def chances(games):
        return [p.chance for p in predict(games, fit(games[: training_size(len(games))], rules))]

    games = history(80)
    altered = [*games[:60], games[60]._replace(winner=2 if games[60].winner == 1 else 1), *games[61:]]
    before, after = chances(games), chances(altered)
    assert after[:61] == before[:61]
    assert after[61:] != before[61:]


@EVERY_MODEL
def test_a_fit_does_better_on_matches_that_it_did_not_see(rules):
    games = history(600, extra_player=0 if rules is PUBLISHED else 450)
    fitted = fit(games[:360], rules)
    assert type(fitted) is type(rules)
    assert log_loss(predict(games, fitted)[360:]).value < log_loss(predict(games, rules)[360:]).value


@pytest.mark.parametrize("worth", [-100, 450])
def test_a_fit_finds_what_an_extra_player_is_worth_and_how_often_sides_draw(worth):
    fitted = fit(history(1200, worth), TEAM_SKILL)
    assert fitted.head_count == approx(worth, abs=120)
    assert fitted.draw_chance == approx(0.2, abs=0.03)
    assert all(low <= getattr(fitted, name) <= high for name, (low, high) in BOUNDS.items())


def test_a_short_history_stays_near_the_defaults():
    fitted = fit(history(6), TEAM_SKILL)
    assert (fitted.start_rd, fitted.newcomer_offset) == approx((200, 100), rel=0.25)


def test_an_extra_that_is_off_stays_off():
    fitted = fit(history(100), QUEUE_SKILL)._asdict()
    moved = {name for name, value in QUEUE_SKILL._asdict().items() if fitted[name] != value}
    assert moved == {"start_rd", "draw_chance", "outlier_points"}


@EVERY_MODEL
@pytest.mark.parametrize("games", [[], [match([0], [1], winner=0)]])
def test_nothing_to_fit_on(rules, games):
    assert fit(games, rules) == rules


def test_a_huge_history_is_fitted_on_its_recent_part(monkeypatch):
    games = history(90)
    on_recent = fit(games[-30:], TEAM_SKILL)
    monkeypatch.setattr(tuning, "MOST_MATCHES_FITTED", 30)
    assert fit(games, TEAM_SKILL) == on_recent


@pytest.mark.parametrize(("most", "first"), [(30, 24), (1000, 0)])
def test_the_training_part_ends_at_60_percent_and_is_no_longer_than_a_fit_reads(monkeypatch, most, first):
    games = history(90)
    monkeypatch.setattr(tuning, "MOST_MATCHES_FITTED", most)
    training = tuning.History(batches_of(games)).training_part()
    assert training.matches["key"].tolist() == [game.key for game in games[first:54]]
    assert training.winners == [game.winner for game in games[first:54]]


def test_progress_rises_to_its_total():
    reports = []
    fit(history(40), TEAM_SKILL, progress=lambda done, total: reports.append(done / total))
    assert reports == sorted(reports)
    assert (reports[0], reports[-1]) == (0, 1)


@pytest.mark.parametrize("high", [5.0, 0.2])
def test_the_search_agrees_with_a_grid(high):
    def model(candidates):
        return np.array([[1 / (1 + exp(-c["odds"])) for c in candidates]] * 40)

    grid = np.linspace(-5, high, 10_001)
    # Weights double every 20 of the 40 matches, so the first 30 hold this much of a geometric series.
    wins = 40 * (2**1.5 - 1) / (2**2 - 1)
    costs = wins * np.log1p(np.exp(-grid)) + (40 - wins) * np.log1p(np.exp(grid)) + (grid / 0.5) ** 2 / 2
    found = best_constants(model, [Tunable("odds", 0, 0.5, -5, high, additive=True)], [1] * 30 + [2] * 10)
    assert found["odds"] == approx(grid[costs.argmin()], abs=0.01)
