import pytest
from django.core.management import CommandError

from elefrac_admin.audit.models import AuditEntry
from matchmaking.models import ApiKey, Note
from matchmaking.servers.api_root import api
from tests.support.corrections import correct
from tests.support.game_server import GameServer
from tests.support.history import command
from tests.support.pages import text_of

POWERS = ["results", "teams", "players", "ratings"]
NEEDS = {
    "results": "POST results, POST lobbies/m/result, POST complaints, GET complaints/m, GET players, "
    "GET players/m, GET players/m/matches",
    "results teams": "GET lobbies/m",
    "teams": "POST lobbies, POST waves, "
    + ", ".join(f"POST lobbies/m/{verb}" for verb in ("join", "leave", "substitute", "reroll", "cancel"))
    + "".join(
        f", POST pickups/{verb}" for verb in ("add", "ready", "remove", "roll", "reroll", "clear", "status")
    ),
    "players": "POST players",
    "ratings": "GET ratings",
}


def key_with(*options):
    return GameServer(command("create_api_key", "EU 1", *options)[0].strip())


def test_each_call_needs_its_power_and_a_refusal_names_it(db):
    calls = {call: needed.split() for needed, listed in NEEDS.items() for call in listed.split(", ")}
    assert len(calls) == sum(map(len, api.get_openapi_schema()["paths"].values()))
    for power in POWERS:
        server = key_with("--powers", power)
        for call, needed in calls.items():
            method, path = call.split()
            answer = server.get(path) if method == "GET" else server.post(path, {})
            assert (answer.status_code == 403) == (power not in needed), (power, call)
            assert power in needed or f"`{needed[0]}`" in answer.json()["detail"]


def test_no_key_reads_ratings_unless_that_was_asked_for(db):
    assert key_with().get("ratings").status_code == 403
    key_with("--powers", " Ratings, results")
    assert [key.powers for key in ApiKey.objects.order_by("pk")] == [POWERS[:3], ["results", "ratings"]]
    for wrong, said in (("result", "no power called result"), ("", "at least one")):
        with pytest.raises(CommandError, match=said):
            key_with("--powers", wrong)


def test_the_page_asks_who_holds_it_and_changes_its_powers(admin):
    assert admin.get("/servers/new/").context["form"]["holder"].value() == "others"
    server = GameServer(admin.post("/servers/new/", {"name": "Theirs", "holder": "others"}).context["secret"])
    key = ApiKey.objects.get()
    assert key.powers == ["results"]
    address = f"/servers/{key.pk}/powers/"
    seen = admin.get(address).context["form"]["seen"].value()
    assert "at least one" in text_of(admin.post(address, {"seen": seen}))
    admin.post(address, {"seen": seen, "ratings": "on"})
    assert (server.get("ratings").status_code, server.get("players/a").status_code) == (200, 403)
    assert "changed since you opened it" in text_of(admin.post(address, {"seen": seen, "teams": "on"}))
    assert "From results to ratings" in text_of(admin.get("/audit/"))


@pytest.mark.django_db(transaction=True)
def test_a_restore_gives_no_power_back(back_up):
    server = key_with("--powers", "results,ratings")
    backup = back_up()
    ApiKey.objects.update(powers=["results", "teams"])
    command("restore", backup)
    assert (ApiKey.objects.get().powers, server.get("ratings").status_code) == (["results"], 403)


def test_a_change_of_tier_or_discord_id_is_audited_and_a_repeat_is_not(server):
    for tier, discord_id in (("B", "11"), ("B", "11"), ("A", "22")):
        server.call("players", {"players": [{"player_id": "a", "tier": tier, "discord_id": discord_id}]})
    entries = AuditEntry.objects.filter(channel="api").order_by("pk").values_list("action", "detail")
    assert list(entries) == [
        ("Set a tier", "None to B, by EU 1"),
        ("Set a Discord id", "By EU 1"),
        ("Set a tier", "B to A, by EU 1"),
        ("Set a Discord id", "By EU 1"),
    ]


def test_a_sign_up_links_a_discord_id_only_with_the_power_for_players(server):
    teams_only, link = key_with("--powers", "teams"), {"player_id": "a", "discord_id": "11"}
    assert "`players`" in teams_only.post("pickups/add", link).json()["detail"]
    server.call("pickups/add", link)
    assert AuditEntry.objects.filter(action="Set a Discord id").count() == 1
    teams_only.call("pickups/add", link)
    assert teams_only.post("pickups/add", link | {"discord_id": "22"}).status_code == 403


def test_a_players_latest_matches(server, admin):
    for minute in range(12):
        server.result(f"m{minute}", *(("a/1", "b") if minute % 2 else ("b", "a/1")), minute)
    server.result("drawn", "a/1", "b", 20, results=("draw", "draw"))
    correct(admin, "void", "m11")
    latest = server.get("players/a/1/matches").json()["matches"]
    assert latest[0] == {
        "match_id": "drawn",
        "played_at": "2026-03-01T20:20:00Z",
        "mode": "dominion",
        "map": None,
        "result": "draw",
    }
    assert [(one["match_id"], one["result"]) for one in latest[1:]] == [
        (f"m{minute}", "win" if minute % 2 else "loss") for minute in range(10, 1, -1)
    ]
    assert server.get("players/nobody/matches").status_code == 404
    server.lobby("l", "b/matches", "new")
    assert server.get("players/new/matches").json() == {"matches": []}
    assert server.get("players/b/matches").json()["player_id"] == "b/matches"


def test_a_complaints_reply_goes_to_its_own_server_and_player(server, admin):
    server.result("m", "a", "b c")
    for who in "bc":
        sent = {
            "complaint_id": f"by/{who}",
            "match_id": "m",
            "player_id": who,
            "category": "other",
            "text": "Hm",
        }
        server.call("complaints", sent)
    assert server.get("complaints/by/b").json() == {"status": "open"}
    first = Note.objects.filter(kind="complaint").earliest("pk")
    case = first.case.get_absolute_url()
    admin.post(f"{case}act/", {"action": "note", "text": "For staff only"})
    admin.post(f"{case}reply/", {"to": first.pk, "text": "It was fair."})
    admin.post(f"{case}act/", {"action": "no_fault"})
    assert server.get("complaints/by/b").json() == {"status": "closed", "reply": "It was fair."}
    assert server.get("complaints/by/c").json() == {"status": "closed"}
    assert GameServer(command("create_api_key", "US 1")[0].strip()).get("complaints/by/b").status_code == 404
