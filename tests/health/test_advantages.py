import json
import re
from math import log, pi, sqrt
from statistics import fmean

import pytest
from pytest import approx

from matchmaking.core.advantages import Advantage, Advantages, Kind, supported_credits
from matchmaking.core.simulation.leagues import League
from matchmaking.health.advantages import statements
from ratings.core.credits import Credits
from ratings.core.records import Appearance
from ratings.core.team_skill import TEAM_SKILL
from ratings.models import Match
from tests.support.corrections import correct, undo
from tests.support.history import MINUTE, T0, command
from tests.support.leagues import IN_HOUSE, WITH_EVERYTHING, advantages_in, go_live_with, import_league
from tests.support.pages import figures_of, text_of
from tests.support.records import match

PLANTED = League(missing_player=130, party=40, sides={"dominion": -80}, late_joiner=-90, leaver=100)
SENTENCE = r"(costs|is worth) about (\d+) points? \((−?\d+) to (−?\d+)\), from (\d+) games"


def strangers(winners, sizes=(1, 1), **facts):
    """Everyone plays once, so the ratings give every game an even chance."""
    return [
        match(
            *(range(100 * n + 10 * side, 100 * n + 10 * side + size) for side, size in enumerate(sizes, 1)),
            winner,
            played_at=T0 + n * MINUTE,
            **facts,
        )
        for n, winner in enumerate(winners)
    ]


def printed():
    return json.loads(command("advantages", "--json")[0])


def test_among_strangers_a_side_is_worth_its_log_odds_on_glickos_scale():
    """Woolf's error of log odds is the root of 1/wins + 1/losses. Draws count for nothing."""
    found = advantages_in(strangers([1, 1, 1, 2, 0] * 200)).overall[Kind.SIDE_1]
    points_per_log_odds = 173.7178 * sqrt(1 + 3 * 2 * (200 / 173.7178) ** 2 / pi**2)
    assert found.matches == 800
    assert found.points == approx(log(3) * points_per_log_odds, rel=0.002)
    assert found.high - found.points == approx(
        1.96 * sqrt(1 / 600 + 1 / 200) * points_per_log_odds, rel=0.002
    )


def test_intervals_hold_what_was_planted_and_are_no_wider_than_they_need_be():
    planted, misses = PLANTED._asdict() | {"side_1": -80}, []
    for seed in range(20):
        for kind, found in advantages_in(PLANTED.play(300, seed)).overall.items():
            misses.append((found.points - planted[kind]) / found.error)
    assert fmean(abs(miss) < 1.96 for miss in misses) >= 0.88
    assert 0.75 < sqrt(fmean(miss**2 for miss in misses)) < 1.25


def test_under_team_skill_an_advantage_is_still_the_whole_of_it():
    found = advantages_in(IN_HOUSE.play(600, 1), TEAM_SKILL).overall
    assert found[Kind.MISSING_PLAYER].low > 50
    assert found[Kind.SIDE_1].high < -50


def test_most_leagues_with_no_advantage_are_offered_no_credit():
    offers = [supported_credits(advantages_in(League().play(150, seed))) for seed in range(30)]
    assert sum(map(bool, offers)) <= 6


def test_a_credit_is_pulled_towards_nothing_and_is_not_proposed_again():
    found = advantages_in(IN_HOUSE.play(300, 1))
    credits = supported_credits(found)
    assert 0 < credits.short_side_credit < found.overall[Kind.MISSING_PLAYER].points
    assert found.sides["team_deathmatch"].points < credits.side_credits["team_deathmatch"] < 0
    assert supported_credits(found, credits) == credits


def test_a_live_credit_that_the_games_refute_is_taken_off_and_an_untested_one_is_kept():
    found = advantages_in(strangers([1, 2] * 200))
    assert supported_credits(found, Credits(80, 0, {"dominion": 200})) == Credits(80, 0, {})


def test_a_late_joiner_is_not_there_at_the_start():
    found = advantages_in([match([1, 2], [3, Appearance(4, joined_late=True)])]).overall
    assert (found[Kind.MISSING_PLAYER].matches, found[Kind.LATE_JOINER].matches) == (1, 1)


@pytest.mark.parametrize(
    ("games", "telling"),
    [
        (strangers([1] * 25, winners_first=True), 0),
        (strangers([1] * 19 + [2] + [1] * 20), 0),
        (strangers([1, 2] * 30 + [1] * 50), 60),
    ],
)
def test_a_source_that_lists_winners_first_gives_no_side_an_advantage(games, telling):
    found = advantages_in(games)
    assert (found.overall[Kind.SIDE_1].matches, found.winners_first) == (telling, len(games) - telling)
    assert not supported_credits(found)


def test_such_a_source_still_prices_a_missing_player_even_if_the_short_side_never_won():
    found = advantages_in(strangers([1] * 40, (3, 2), winners_first=True)).overall[Kind.MISSING_PLAYER]
    assert 0 < found.low < found.high < 2000


def test_with_too_few_games_it_says_how_many_more_it_takes(staff):
    assert printed()["missing_player"] == {"points": None, "low": None, "high": None, "matches": 0}
    uneven = sum(len(game.humans) % 2 for game in import_league(IN_HOUSE, 20))
    needs = f"A missing player cannot be priced yet: that takes {30 - uneven} more games with uneven sides."
    assert needs in text_of(staff.get("/health/"))
    assert needs in command("advantages")[0]
    assert printed()["side_1"] == {"points": None, "low": None, "high": None, "matches": 20, "modes": {}}


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_each_sentence_and_its_point_on_the_chart_are_the_figure_that_the_command_prints(staff, seed):
    import_league(WITH_EVERYTHING, 220, seed)
    page, figures = staff.get("/health/"), printed()
    side, trace = figures["side_1"], figures_of(page)[0]["data"][0]
    due = [figures["missing_player"], figures["party"], side, *side["modes"].values()]
    due += [figures["late_joiner"], figures["leaver"]]
    said = re.findall(SENTENCE, text_of(page))
    drawn = zip(trace["y"], trace["error_y"]["arrayminus"], trace["error_y"]["array"], strict=True)
    assert len(said) == 7
    for (verb, *numbers), (y, below, above), exact in zip(said, drawn, due, strict=True):
        points, low, high, games = (int(number.replace("−", "-")) for number in numbers)
        sign = -1 if verb == "costs" else 1
        assert (y, [y - below, y + above]) == (sign * points, sorted([sign * low, sign * high]))
        assert (points, games) == (approx(abs(exact["points"]), abs=5), exact["matches"])
        assert high - low == approx(exact["high"] - exact["low"], abs=10)


def test_the_sentences_say_who_gains():
    overall = dict.fromkeys(Kind, Advantage(130, 30, 74)) | {Kind.LATE_JOINER: Advantage(-20, 30, 74)}
    missing, party, side, late, leaver = (
        one.sentence for one in statements(Advantages(overall, {"dominion": Advantage(-176, 36, 160)}, 0))
    )
    assert missing == "A missing player costs about 130 points (70 to 190), from 74 games."
    assert party.startswith("Each teammate in a party is worth about 130 points")
    assert side.startswith("Being side 2 in Dominion is worth about 180 points (110 to 250)")
    assert (
        late
        == "A late joiner is worth about 20 points (−40 to 80), from 74 games. It may make no difference."
    )
    assert leaver.startswith("A leaver costs about 130 points")


def test_the_figures_follow_a_void_and_its_undo_and_not_the_live_credits(admin):
    import_league(IN_HOUSE, 70)
    before = printed()
    void = correct(admin, "void", str(Match.objects.first()))
    assert printed()["side_1"]["matches"] == 69
    undo(admin, void)
    go_live_with(short_side_credit=100, side_credits={"team_deathmatch": -150})
    assert printed() == before
