import pytest
from hypothesis import given
from hypothesis import strategies as st

from ratings.core.kill_skill import Deed, KillRules, Skills, award_winners, deed_of, kill_points
from ratings.core.records import Appearance
from tests.support.records import match

RULES = KillRules()


def after(*deeds, start=None, rules=RULES):
    skills = Skills(rules, start)
    for deed, arms_level in deeds:
        skills.apply(deed, 1, 2, arms_level)
    return skills.of[1], skills.of[2]


def test_the_published_cases():
    assert after((Deed.KILL, 10)) == (1024, 976)
    assert after((Deed.KILL, 10), (Deed.KILL, 10)) == (1042, 970)
    assert kill_points(1001, 1000, 10, RULES) == (18, 6)
    assert after((Deed.TEAM_KILL, 5)) == (963, 1000)


def test_a_weak_weapon_earns_more_and_the_fraction_is_kept_until_the_end():
    # Equals move 4, times 5.0 to 6.0.
    gains = [kill_points(1000, 1000, level, RULES)[0] for level in range(11)]
    assert gains == [20, 20, 20, 21, 21, 22, 22, 22, 23, 23, 24]


def test_each_cap_applies_before_the_weapon():
    # 100 kills 3000: the gain is 1 * 3000 / 100 = 30, and the loss 30 * 4000 / 3100 = 38.
    assert kill_points(100, 3000, 10, RULES) == (60, 60)
    assert kill_points(100, 3000, 0, KillRules(max_gain=99, max_loss=35)) == (150, 175)


@pytest.mark.parametrize(("arms_level", "cost"), [(0, 25), (1, 27), (5, 37), (10, 50)])
def test_a_suicide_costs_by_the_weapon(arms_level, cost):
    assert after((Deed.SUICIDE, arms_level))[0] == 1000 - cost


@given(st.integers(1, 60), st.integers(1, 60), st.sampled_from(Deed), st.integers(0, 10))
def test_skill_never_falls_below_one(killer, victim, deed, arms_level):
    assert min(after((deed, arms_level), start={1: killer, 2: victim})) >= 1


@pytest.mark.parametrize("deed", [Deed.NO_KILLER, Deed.BOT, Deed.CUSTOM, Deed.VOIDED, Deed.WIN])
def test_these_change_nothing(deed):
    assert after((deed, 10)) == (1000, 1000)


@pytest.mark.parametrize(
    ("facts", "killer", "victim", "by_bot", "deed"),
    [
        ({}, 1, 3, False, Deed.KILL),
        ({}, 1, 2, False, Deed.TEAM_KILL),
        ({}, 1, 1, False, Deed.SUICIDE),
        ({}, None, 1, False, Deed.NO_KILLER),
        ({}, None, 1, True, Deed.BOT),
        ({}, 1, None, False, Deed.BOT),
        ({"mode": "free_for_all"}, 1, 2, False, Deed.KILL),
        ({"mode": "custom"}, 1, 3, False, Deed.CUSTOM),
        ({"voided": True}, 1, 3, False, Deed.VOIDED),
    ],
)
def test_what_a_kill_counts_as(facts, killer, victim, by_bot, deed):
    assert deed_of(match([1, 2], [3], **facts), killer, victim, by_bot) == deed


def test_the_award_goes_to_winners_who_stayed():
    assert award_winners(match([1, Appearance(2, left=True)], [3])) == [1]
    assert award_winners(match([1], [3], voided=True)) == []
    assert after((Deed.WIN, 0), rules=KillRules(win_award=7)) == (1007, 1000)
