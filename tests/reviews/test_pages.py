import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from matchmaking.demo.community import ensure_community
from matchmaking.models import BalanceDecision
from ratings.models import Match, Player
from tests.support.history import HEADER, command, game, import_matches, import_players, roster
from tests.support.pages import listed, text_of


def page_of(client, match_id):
    return text_of(client.get(Match.objects.get(external_id=match_id).get_absolute_url()))


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("", "m5 m4 m3 m2 m1"),
        ("player=dune", "m5 m4 m2"),
        ("mode=custom", "m4"),
        ("since=2026-03-02&until=2026-03-09", "m3 m2"),
        ("min_gap=20&sort=gap", "m3 m5"),
        ("max_gap=20", "m2"),
        ("warning=uneven", "m3"),
        ("warning=leaver", "m5"),
        ("warning=any", "m5 m3 m2"),
        ("rated=no", "m4 m1"),
        ("rated=yes&sort=-gap", "m5 m3 m2"),
        ("reason=mode", "m4 m1"),
    ],
)
def test_the_list_filters_and_sorts(example_history, staff, query, found):
    assert listed(staff.get(f"/matches/?{query}"), str) == found.split()


def test_days_are_those_of_the_viewers_time_zone(example_history, staff):
    staff.post("/profile/", {"time_zone": "Asia/Tokyo"})
    response = staff.get("/matches/?since=2026-03-03&until=2026-03-03")
    assert listed(response, str) == ["m2"]
    assert "3 Mar 2026, 05:00" in text_of(response)


def test_an_imported_match_shows_its_terms_and_a_derived_split(example_history, staff):
    page = page_of(staff, "m3")
    assert (
        "Before 987.56 For result: scored 1, expected 0.463 against 1018 ±183 +74.78 "
        "Bonus: impact 1.66, owed 0.97 +5.00 Weight × 0.50 Change +39.89 After, with RD 184 → 167 1027.45"
    ) in page
    assert "The balancer would have chosen the same sides." in page
    assert "no decision record and no known join order" in page
    assert "The sides were 1v2." in page


def test_a_match_that_is_not_rated_says_why(example_history, staff):
    import_matches(HEADER + roster("waiting", "ash", "dune"))
    assert "Not rated. No result yet." in page_of(staff, "waiting")
    assert "Not rated. Not a rated mode." in page_of(staff, "m1")


def test_a_match_too_large_to_balance_still_has_a_page(staff):
    import_matches(HEADER + game("huge", " ".join(map(str, range(40))), "x"))
    assert "too large for the balancer" in page_of(staff, "huge")


@pytest.mark.one_database
def test_a_balanced_match_shows_its_record(staff):
    ensure_community(players=20, matches=40)
    for match in Match.objects.all():
        page = page_of(staff, match.external_id)
        if record := BalanceDecision.objects.filter(lobby__external_id=match.external_id).first():
            is_ours = record.lobby.maker == "balancer"
            assert (record.decision.explanation() if is_ours else "Another matchmaker made these") in page
            assert "Join order" in page
        else:
            assert "Join order" not in page


def test_names_stay_text(staff):
    import_matches(HEADER + game("<i>m</i>", "a", "b"))
    import_players("player_id,player_name\na,<script>alert(1)</script>\n")
    player, match = Player.objects.get(external_id="a"), Match.objects.get()
    for address in [
        "/players/",
        "/matches/",
        "/drift/",
        "/search/?q=<",
        player.get_absolute_url(),
        match.get_absolute_url(),
    ]:
        markup = staff.get(address).content.decode()
        assert "&lt;script&gt;alert" in markup
        assert "<script>alert" not in markup
        assert "<i>m" not in markup


def test_more_history_costs_no_more_queries(example_history, staff):
    ash, match = Player.objects.get(external_id="ash"), Match.objects.get(external_id="m2")
    addresses = [
        "/",
        "/players/",
        "/matches/",
        "/drift/",
        "/search/?q=m",
        "/jobs/",
        "/audit/",
        ash.get_absolute_url(),
        match.get_absolute_url(),
    ]
    import_players("player_id\nmate\n")

    def query_counts():
        counts = {}
        for address in addresses:
            with CaptureQueriesContext(connection) as queries:
                staff.get(address)
            counts[address] = len(queries)
        return counts

    few = query_counts()
    import_matches(command("simulate", "--players", 30, "--matches", 60)[0].replace("sim-0001,", "ash,"))
    assert query_counts() == few


def test_an_old_match_is_found_by_the_start_of_its_id_and_a_new_one_by_any_part(staff, monkeypatch):
    monkeypatch.setattr("elefrac_admin.db.searching.SEARCHED_WITHIN", 1)
    for match_id in ("eu-old-7", "eu-new-7"):
        import_matches(HEADER + game(match_id, "a", "b"))

    def found(text):
        return {str(row.record) for row in staff.get("/search/", {"q": text}).context["matches"].rows}

    assert found("eu-") == {"eu-old-7", "eu-new-7"}
    assert found("eu-old-7") == {"eu-old-7"}
    assert found("-7") == found("NEW") == {"eu-new-7"}
