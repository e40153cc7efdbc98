from datetime import timedelta
from unittest.mock import patch

import pytest
from pytest import approx

from ratings.models import DailySnapshot, PlayerRating
from tests.support.history import (
    HEADER,
    T0,
    command,
    derived_state,
    exported,
    game,
    import_matches,
    import_players,
    ledger,
    played_in_order,
    ratings,
)

DAY = timedelta(days=1)


def on(moment):
    return patch("django.utils.timezone.now", return_value=moment)


@pytest.fixture
def settled_pair(db):
    """Two players at RD 85, as of T0."""
    with on(T0):
        import_matches(HEADER + "".join(game(f"m{n:02}", *("ab" if n % 2 else "ba")) for n in range(40)))


@pytest.mark.parametrize("nights", [range(1, 29), [28, 28], []], ids=["every night", "twice", "never"])
def test_idle_growth_is_applied_once_however_often_the_job_runs(settled_pair, nights):
    for night in nights:
        with on(T0 + night * DAY):
            command("inflate_rd")
    assert PlayerRating.objects.first().listed_rd == approx(108.85 if nights else 85, abs=0.005)

    with on(T0 + 28 * DAY):
        assert float(exported()["a"]["rd"]) == approx(108.85, abs=0.005)
        import_matches(HEADER + game("return", "a", "b", 28 * DAY))
    assert ledger()["return", "a"].rd_before == approx(108.85, abs=0.005)


def test_the_nightly_job_fills_in_the_nights_it_missed(settled_pair):
    with on(T0 + 5 * DAY):
        command("inflate_rd")
        nightly = derived_state()
        command("recalculate")
    assert DailySnapshot.objects.count() == 6
    assert derived_state() == nightly


def test_a_past_view_does_not_depend_on_today(example_history):
    views = []
    for today in (T0 + 60 * DAY, T0 + 100 * DAY):
        with on(today):
            command("inflate_rd")
            views.append(exported("--as-of", "2026-03-09T20:00Z"))
    assert views[0] == views[1]
    assert (float(views[0]["ash"]["rating"]), float(views[0]["ash"]["rd"])) == approx(
        (1027.4481, 167.2514), abs=1e-4
    )
    assert (views[0]["dune"]["matches"], views[0]["dune"]["provisional"]) == ("1", "true")


def test_a_rating_is_provisional_until_the_eighth_match(db):
    import_matches(HEADER + "".join(game(f"m{n}", "a", "b" if n else "c") for n in range(8)))
    assert [exported()[player]["provisional"] for player in "ab"] == ["false", "true"]


def test_offsets_decide_the_order(db):
    import_matches(
        HEADER + game("a", "p", "q", "2026-03-01T19:00Z") + game("b", "p", "r", "2026-03-01T20:00+02:00")
    )
    assert played_in_order("p") == ["b", "a"]


def test_ties_are_ordered_by_code_point(db):
    for match_id in ["a", "é", "B", "_", "9", "10"]:
        import_matches(HEADER + game(match_id, "p", "q"))
    assert played_in_order("p") == ["10", "9", "B", "_", "a", "é"]


def test_levelling_up_never_rewrites_history(db):
    import_players("player_id,mage_rank,class_mastery,levels_at\na,1,1,2026-01-01\nidle,1,1,2026-01-01\n")
    import_matches(HEADER + game("m", "a", "b"))
    import_players("player_id,mage_rank,class_mastery\na,30,10\nidle,30,10\n")
    assert ratings() == approx({"a": 1078.80, "b": 921.20, "idle": 1075}, abs=0.005)
