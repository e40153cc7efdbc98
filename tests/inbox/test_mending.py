from datetime import timedelta

import pytest
from django.utils import timezone
from pytest import approx

from elefrac_admin.audit.models import AuditEntry
from matchmaking.models import ReceivedResult
from ratings.models import Kill, Match, Player
from tests.support.game_server import result_body
from tests.support.history import HEADER, T0, game, import_matches, import_players, ratings, roster
from tests.support.pages import text_of

EVEN_WIN = {"a": approx(1078.80, abs=0.005), "b": approx(921.20, abs=0.005)}
KILLS = {"kills": [{"killed_at": T0.isoformat(), "killer_id": "a", "victim_id": "b"}]}
BOTH_WON = result_body("m", "a", "b", results=("win", "win")) | KILLS


def open_form(admin):
    """Its address, and what a browser would send if nothing were touched."""
    address = f"/inbox/results/{ReceivedResult.objects.filter(status='held').latest('pk').pk}/mend/"
    form = admin.get(address).context["form"]
    shown = {field.name: field.field.widget.format_value(field.value()) for field in form}
    return address, {name: value for name, value in shown.items() if value and not name.endswith("drop")}


def mend(admin, changes):
    address, untouched = open_form(admin)
    return admin.post(address, untouched | changes, follow=True)


def act(admin, action, result, **fields):
    return text_of(admin.post("/inbox/act/", {"action": f"{action}:{result.pk}", **fields}, follow=True))


def statuses():
    return list(ReceivedResult.objects.order_by("pk").values_list("status", flat=True))


def test_a_mended_result_is_rated_with_its_kills_and_the_first_is_kept(server, admin):
    server.call("results", BOTH_WON)
    sent = ReceivedResult.objects.get().body

    assert "Mended. It is filed under m." in text_of(mend(admin, {"players.1.result": "loss"}))
    assert (ratings(), Kill.objects.count(), statuses()) == (EVEN_WIN, 1, ["mended", "filed"])
    assert ReceivedResult.objects.earliest("pk").body == sent
    assert AuditEntry.objects.get(action="Mended a result").detail.endswith("in players.1.result")

    for retry in (BOTH_WON, result_body("m", "a", "b") | KILLS):
        assert server.call("results", retry) == {"match_id": "m", "status": "duplicate"}
    assert (ratings(), Kill.objects.count()) == (EVEN_WIN, 1)


@pytest.mark.parametrize(
    ("flaw", "changes"),
    [
        ({"mode": "chess"}, {"mode": "dominion"}),
        ({"played_at": "yesterday"}, {"played_at": "2026-03-01T20:15"}),
        ({"played_at": "2099-03-01T20:15:00Z"}, {"played_at": "2026-03-01T20:15"}),
        ({"match_id": "m\x00"}, {"match_id": "m"}),
        ({"players": result_body("m", "a", "b a")["players"]}, {"players.2.drop": "on"}),
        ({"players": result_body("m", "a", "7.65e+16")["players"]}, {"players.1.player_id": "b"}),
        ({"players": [*result_body("m", "a", "b")["players"], None]}, {"players.2.drop": "on"}),
    ],
    ids=["mode", "time", "future", "match id", "twice", "rounded id", "empty row"],
)
def test_each_kind_of_flaw_can_be_mended_into_the_game_that_was_played(server, admin, flaw, changes):
    server.call("results", result_body("m", "a", "b") | flaw)
    mend(admin, changes)
    assert ratings() == EVEN_WIN
    assert server.result("m", "a", "b") == ("duplicate", "m")


def test_a_flaw_that_is_left_is_shown_on_its_own_row(server, admin):
    body = result_body("m", "a a", "b")
    body["players"][2]["damage"] = float("nan")
    server.call("results", body)

    assert "Nothing is changed yet" in text_of(mend(admin, {}))
    assert list(mend(admin, {"players.0.drop": "on"}).context["form"].errors) == [
        "players.2.damage",
        "__all__",
    ]
    assert "expected a list of 1 to 500" in text_of(
        mend(admin, {f"players.{n}.drop": "on" for n in range(3)})
    )
    assert statuses() == ["held"]

    mend(admin, {"players.0.drop": "on", "players.2.damage": ""})
    assert ratings() == EVEN_WIN


def test_a_second_tab_cannot_mend_it_again(server, admin):
    server.call("results", BOTH_WON)
    address, untouched = open_form(admin)
    mend(admin, {"players.1.result": "loss"})

    assert "no longer held" in text_of(admin.post(address, untouched | {"players.0.result": "loss"}))
    assert "nothing to mend" in text_of(admin.get(address, follow=True))
    assert (ratings(), statuses()) == (EVEN_WIN, ["mended", "filed"])


def test_a_wrong_mending_can_be_undone_and_mended_again(server, admin):
    server.call("results", BOTH_WON)
    mend(admin, {"players.0.result": "loss"})
    act(admin, "undo", ReceivedResult.objects.latest("pk"))
    assert (Match.objects.count(), server.call("results", BOTH_WON)["status"]) == (0, "held")

    mend(admin, {"players.0.result": "win", "players.1.result": "loss"})
    assert (ratings(), statuses()) == (EVEN_WIN, ["mended", "mended", "filed"])
    assert Kill.objects.filter(feed__in_force=True).count() == 1


def test_mending_what_the_server_has_corrected_meanwhile_counts_it_once(server, admin):
    server.call("results", BOTH_WON)
    server.result("m", "a", "b")
    mend(admin, {"players.1.result": "loss"})
    assert (ratings(), statuses()) == (EVEN_WIN, ["mended", "accepted"])


def test_a_flawed_result_is_never_filed_even_after_a_discard_is_undone(server, admin):
    server.call("results", BOTH_WON)
    flawed = ReceivedResult.objects.get()
    act(admin, "discard", flawed)
    act(admin, "undo", flawed)
    assert "Mend it first" in act(admin, "file", flawed, **{f"target-{flawed.pk}": "new"})
    assert (Match.objects.count(), ReceivedResult.objects.get().hold) == (0, "flawed")


def test_an_admin_may_file_a_doubtful_result_as_it_is(server, admin):
    ahead = {"played_at": (timezone.now() + timedelta(days=2)).isoformat()}
    server.call("results", result_body("m", "a", "b") | ahead | KILLS)
    doubted = ReceivedResult.objects.get()
    act(admin, "file", doubted, **{f"target-{doubted.pk}": "new"})
    assert (Match.objects.count(), Kill.objects.get().feed.in_force) == (1, True)


def test_a_scoreboard_from_a_file_can_be_mended_too(admin):
    import_matches(HEADER + roster("m", "a", "b") + game("m", "y", "z", results=("win", "loss")))
    mend(admin, {"players.0.player_id": "a", "players.1.player_id": "b"})
    assert ratings() == EVEN_WIN


def test_the_largest_scoreboard_fits_the_form(server, admin):
    body = result_body("m", " ".join(f"w{n}" for n in range(250)), " ".join(f"l{n}" for n in range(250)))
    server.call("results", body | {"mode": "chess"})
    mend(admin, {"mode": "custom"})
    assert Player.objects.count() == 500


def test_only_an_admin_may_mend(server, staff):
    server.call("results", BOTH_WON)
    address = f"/inbox/results/{ReceivedResult.objects.get().pk}/mend/"
    assert (staff.get(address).status_code, staff.post(address).status_code) == (403, 403)


def test_a_name_stays_with_the_id_that_it_was_sent_with(server, admin):
    server.call(
        "players", {"players": [{"player_id": "f4", "player_name": "Fig", "levels_at": T0.isoformat()}]}
    )
    twice = result_body("m", "f1", "f1")
    for line in twice["players"]:
        line["player_name"] = "Falcon"
    assert server.call("results", twice)["status"] == "held"
    mend(admin, {"players.1.player_id": "f4"})
    assert Match.objects.count() == 1
    assert dict(Player.objects.values_list("external_id", "name")) == {"f1": "Falcon", "f4": "Fig"}


def test_a_mended_winner_still_gives_way_to_its_scoreboard(server, admin):
    server.lobby("m", "a", "b")
    server.call("lobbies/m/result", {"winner": 1, "played_at": "2099-01-01T00:00:00Z"})
    mend(admin, {"played_at": "2026-03-01T20:16"})
    assert server.result("m", "a", "b")[0] == "accepted"


def test_a_typed_player_is_found_as_in_every_box(server, admin):
    import_players("player_id,player_name\np1,Ash\np2,Twin\np3,twin\n")
    server.call("results", result_body("m", "a", "b", results=("win", "win")))
    mended = {"players.1.result": "loss"}
    assert "Give the id of one: p2, p3." in text_of(mend(admin, mended | {"players.1.player_id": "TWIN"}))
    mend(admin, mended | {"players.1.player_id": "ASH"})
    assert {line.player.external_id for line in Match.objects.get().participants.all()} == {"a", "p1"}
