"""Each page leads with what its reader came for."""

import pytest

from matchmaking.models import Case, Wave
from ratings.models import Match, Player
from tests.support.game_server import result_body
from tests.support.history import HEADER, MINUTE, game, import_matches
from tests.support.pages import figures_of, listed, text_of


def complain(server, category, **more):
    sent = {"complaint_id": category, "match_id": "m", "player_id": "a", "category": category, "text": "Look"}
    server.call("complaints", sent | more)
    return Case.objects.get().get_absolute_url()


@pytest.fixture
def left_twice(server):
    for minute, (match_id, left) in enumerate([("1", True), ("2", False), ("3", False), ("m", True)]):
        body = result_body(match_id, "a", "b", minute)
        body["players"][1]["left"] = left
        server.call("results", body)


def test_a_complaint_about_a_leaver_gets_their_record(left_twice, server, staff):
    page = text_of(staff.get(complain(server, "leaving", about="b")))
    assert "b has left 2 of their last 4 team matches (50%)." in page
    assert "Players in general leave 25.0% of theirs." in page
    assert "Were the teams fair?" not in page
    assert "is open about them" in text_of(staff.get(Player.objects.get(external_id="b").get_absolute_url()))


def test_a_complaint_about_a_result_gets_who_reported_what(left_twice, server, staff):
    server.result("m", "b", "a", results=("draw", "draw"))
    complain(server, "smurf", about="b")
    page = text_of(staff.get(complain(server, "wrong_result")))
    assert "EU 1 reported a win for side 1" in page
    assert "EU 1 also reported a draw, which is held." in page
    assert "This was rated match number 4 for b." in page
    assert "Cases 1" in page
    assert "Results inbox 1" in page


def test_other_splits_say_what_differs(db, staff):
    import_matches(HEADER + game("1", "a b", "c d") + game("2", "a b", "c d", MINUTE))
    # The first match leaves its winners 157.6 above its losers, so any other split is level.
    assert "Swap b and c: gap 0.0 instead of 157.6." in text_of(
        staff.get(Match.objects.get(external_id="2").get_absolute_url())
    )


def test_a_players_form_and_chart_lead_to_matches(db, staff):
    import_matches(HEADER + game("1", "a", "b") + game("2", "b", "a", MINUTE))
    page = staff.get(Player.objects.get(external_id="a").get_absolute_url())
    assert "Form, latest last W L" in text_of(page)
    assert figures_of(page)[0]["data"][-1]["customdata"][1:] == [
        match.get_absolute_url() for match in Match.objects.order_by("played_at")
    ]


def test_a_players_lobby_in_a_wave_is_found(server, staff):
    tickets = [{"party": [name]} for name in ("ash", "birch", "cedar")]
    answer = server.call("waves", {"wave_id": "w", "mode": "dominion", "side_size": 1, "tickets": tickets})
    address, playing = Wave.objects.get().get_absolute_url(), answer["lobbies"][0]["team_2"][0]
    assert f"{playing} is on side 2 of Lobby 1" in text_of(staff.get(f"{address}?player={playing.upper()}"))
    assert "cedar waited." in text_of(staff.get(f"{address}?player=ced"))
    assert [listed(staff.get(f"/waves/?player={name}"), str) for name in (playing, "nobody")] == [["w"], []]
