"""A figure says what it is, and agrees with the figures beside it."""

import csv
from datetime import timedelta

import pytest
from pytest import approx

from ratings.models import Match, Player
from tests.support.corrections import correct
from tests.support.history import HEADER, MINUTE, command, game, import_matches, import_players, with_file
from tests.support.pages import figures_of, listed, text_of

DAY = timedelta(days=1)


@pytest.fixture
def two_spells(db):
    """Two newcomers start 75 above the centre and draw. Ten days later, two more start on it and draw."""
    import_players("player_id,mage_rank,class_mastery,levels_at\na,30,10,2026-01-01\nb,30,10,2026-01-01\n")
    draw = {"results": ("draw", "draw")}
    import_matches(HEADER + game("1", "a", "b", **draw) + game("2", "c", "d", 10 * DAY, **draw))
    command("inflate_rd")
    command("shell", "-c", "from matchmaking.health.tasks import analyse; analyse(lambda *_: None)")


@pytest.mark.parametrize(
    ("query", "shares"),
    [
        ("", {"The number of active players changed": -37.5}),
        ("?since=2026-03-05", {"The number of active players changed": -37.5}),
        ("?until=2026-03-05", {}),
        ("?mode=dominion", {"The number of active players changed": -37.5}),
    ],
)
def test_the_sources_add_up_to_the_drift_that_both_pages_show(two_spells, staff, query, shares):
    page = staff.get(f"/health/drift/{query}")
    assert page.context["parts"] == approx(shares)
    drift = sum(shares.values())
    assert page.context["whole"] == staff.get(f"/drift/{query}").context["mean_change"] == approx(drift)


def test_every_chart_of_drift_ends_at_the_last_match(two_spells, staff):
    charts = [*figures_of(staff.get("/drift/")), *figures_of(staff.get("/health/drift/"))]
    charts.append(figures_of(staff.get("/"))[-1])
    assert [max(filter(None, chart["data"][-1]["x"])) for chart in charts] == ["2026-03-11"] * 6


def test_calibration_gives_its_answer_in_a_sentence(staff):
    """Each favourite is 75 ahead with an RD of 200, and wins two of three."""
    import_players(
        "player_id,mage_rank,class_mastery,levels_at\n" + "".join(f"f{n},30,10,2026-01-01\n" for n in "123")
    )
    import_matches(HEADER + game("1", "f1", "x") + game("2", "f2", "y") + game("3", "z", "f3"))
    command("shell", "-c", "from matchmaking.health.tasks import analyse; analyse(lambda *_: None)")
    # Glicko's expected score: 1 / (1 + 10 ** (-75 * g / 400)), with g = 0.744 for the two RDs together.
    assert "Favourites were given 58%, and won 67%. That is too few" in text_of(
        staff.get("/health/calibration/")
    )


def test_a_match_page_says_why_it_has_two_gaps(server, admin):
    server.result("first", "a", "b", minute=0)
    server.lobby("second", "a", "b", minute=10)
    server.result("second", "a", "b", minute=20)
    page = Match.objects.get(external_id="second").get_absolute_url()
    assert "By the ledger as it is now" not in text_of(admin.get(page))
    correct(admin, "void", "first")
    text = text_of(admin.get(page))
    assert "By the ledger as it is now, the sides as played were 0.0 apart" in text
    assert "Tier draft, one of many played A 1v1 with a gap of 157.6" in text
    assert "A tier draft is partly chance" in text


def test_a_players_chart_shows_an_adjustment_after_their_last_match(admin):
    import_matches(HEADER + game("m", "a", "b"))
    correct(admin, "adjust", "a", points=-50)
    (chart,) = figures_of(admin.get(Player.objects.get(external_id="a").get_absolute_url()))
    assert chart["data"][-1]["y"] == [1000, 1078.8, 1078.8, 1028.8]


def test_the_matches_file_has_the_warnings(staff):
    import_matches(HEADER + game("even", "a", "b") + game("odd", "c d", "e", MINUTE))
    rows = csv.DictReader(staff.get("/matches/?export=csv").getvalue().decode("utf-8-sig").splitlines())
    assert {row["match_id"]: row["warnings"] for row in rows} == {"even": "", "odd": "uneven"}


@pytest.mark.parametrize(
    "page", ["/matches/?since=2026-04-01&until=2026-03-01", "/players/?min_rd=9&max_rd=1"]
)
def test_a_range_that_ends_before_it_starts_says_so(example_history, staff, page):
    assert "The range ends before it starts" in text_of(staff.get(page))


@pytest.mark.parametrize(
    ("typed", "found"),
    [("zoe", "Zoë"), ("ÉMILE", "émile"), ("emile", "émile"), ("SOREN", "Søren"), ("иВАН", "Иван")],
)
def test_search_ignores_accents_and_any_letter_case(staff, typed, found):
    import_players("player_id,player_name\n1,Zoë\némile,\n3,Søren\n4,Иван\n")
    assert listed(staff.get("/players/", {"q": typed}), lambda row: row.player.name) == [found]


def test_search_says_when_it_matched_a_past_name(staff, admin):
    import_players("player_id,player_name,levels_at\np,Oldname,2026-01-01\np,Newname,2026-02-01\n")
    import_matches(HEADER + game("m", "p", "q"))
    with_file("import_kills", "match_id,killed_at,killer_id,victim_id\nm,2026-03-01T12:00:00Z,p,q\n")
    for page in ("/search/?q=old", "/players/?q=old", "/cases/find/?name=old", "/kills/?q=old"):
        assert "Newname once called Oldname" in text_of(staff.get(page))
    assert '/#kill-skill">Newname</a>' in staff.get("/kills/").text
    assert "Newname (p), once called Oldname" in admin.get("/play/found/?find=old").text
    assert "once called" not in text_of(staff.get("/search/?q=name"))
