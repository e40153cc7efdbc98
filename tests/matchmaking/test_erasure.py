import json
from pathlib import Path

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from matchmaking.core.redaction import Redactor
from matchmaking.models import Case, ReceivedResult
from ratings.models import Correction, Match, Player, PlayerRating
from tests.support.corrections import correct, decide, propose
from tests.support.game_server import result_body
from tests.support.history import HEADER, command, game, import_matches, import_players, work_off_jobs
from tests.support.pages import text_of

pytestmark = pytest.mark.django_db(transaction=True)

SECRETS = ["zq-7731", "zq-alt", "Quillon", "Vexmarrow", "998877665544332211", "112233445566778899"]
PLAYERS = "player_id,player_name,discord_id,mage_rank\nzq-7731,Quillon,998877665544332211,20\nzq-alt,,,\n"
MATCHES = HEADER + game("imported", "zq-7731", "b") + game("as-alt", "zq-alt", "c")


def named_result(match_id, winners="zq-7731", losers="b", minute=30):
    body = result_body(match_id, winners, losers, minute) | {
        "kills": [{"killed_at": "2026-01-01T00:00:00Z", "killer_id": "zq-7731", "victim_id": "b"}]
    }
    for line in body["players"]:
        line |= (
            {"player_name": "Vexmarrow", "party_id": "zq-7731", "address": "Vexmarrow's"}
            if "zq" in line["player_id"]
            else {}
        )
    return body


def traces(settings):
    stored = repr([list(model.objects.values()) for model in apps.get_models() if hasattr(model, "objects")])
    files = []
    if connection.vendor == "sqlite":
        database = Path(connection.settings_dict["NAME"])
        files += database.parent.glob(f"{database.name}*")
    # A second handle on SQLite's shared-memory file would drop its locks.
    stored += "".join(file.read_bytes().decode("latin-1") for file in files if not file.name.endswith("-shm"))
    return [secret for secret in SECRETS if secret.lower() in stored.lower()]


def all_ratings():
    return dict(PlayerRating.objects.values_list("player", "rating"))


@pytest.fixture
def erased(server, admin, settings):
    """A player whose identity had spread everywhere it can."""
    import_players("player_id,discord_id\nzq-7731,112233445566778899\n")
    import_players(PLAYERS)
    file = SimpleUploadedFile("quillon_games.csv", MATCHES.encode())
    preview = admin.post("/jobs/new/import_matches/", {"file": file, "reason": "For Quillon"}).url
    work_off_jobs()
    admin.post(f"{preview}apply/")
    work_off_jobs()
    server.lobby("live", "zq-7731", "b", minute=20)
    server.call("results", named_result("live"))
    server.call("results", named_result("live", "b", "zq-7731"))
    command("merge_players", "zq-7731", "zq-alt", "--reason", "QUILLON has two accounts")
    admin.post(
        f"/cases/new/{Match.objects.get(external_id='live').pk}/",
        {"category": "other", "text": "Vexmarrow cheats, and was 112233445566778899"},
    )
    assert traces(settings) == SECRETS

    before = all_ratings()
    correction = correct(admin, "erase", "zq-7731", reason="Quillon (zq-7731) asked")
    assert all_ratings() == before
    return correction


def test_an_erased_identity_is_nowhere_and_no_rating_moves(erased, settings, admin):
    assert traces(settings) == []
    before = all_ratings()
    command("recalculate")
    assert all_ratings() == before
    assert "[erased] cheats" in text_of(admin.get(f"/cases/{Case.objects.get().pk}/"))


def test_imports_and_servers_do_not_bring_it_back(erased, settings, server):
    players = Player.objects.count()
    assert "0 new, 2 already stored" in import_matches(MATCHES)
    assert "0 new" in import_players(PLAYERS)
    assert server.call("results", named_result("live"))["status"] == "duplicate"
    assert ["zq-7731"] in server.lobby("again", "zq-7731", "b", minute=50).values()
    assert server.call("results", named_result("again", minute=60))["status"] == "accepted"

    assert (traces(settings), Player.objects.count()) == ([], players)
    assert PlayerRating.objects.get(player=erased.player).matches == 4


def test_an_erasure_says_that_it_cannot_be_undone_and_cannot(erased, admin):
    assert "cannot be undone" in text_of(propose(admin, "erase", "b", reason=""))
    decide(admin, erased, "undo", reason="Sorry")
    erased.refresh_from_db()
    assert erased.state == "applied"


def test_redaction_spares_other_words_and_other_players():
    redactor = Redactor({"7": "erased-x"}, ["Ash", "Al"])
    assert redactor.text("Ash's crash at 7, Al") == "[erased]'s crash at 7, Al"
    sent = {
        "match_id": "7",
        "players": [{"player_id": 7, "player_name": "Al", "exiles": 7}, {"player_id": "Ash"}],
    }
    assert json.loads(redactor.json_text(json.dumps(sent))) == {
        "match_id": "7",
        "players": [{"player_id": "erased-x", "exiles": 7}, {"player_id": "Ash"}],
    }


def test_a_merge_after_the_preview_stops_an_erasure(admin):
    import_players("player_id\nmain\nother\n")
    propose(admin, "erase", "main")
    erasure = Correction.objects.get()
    correct(admin, "merge", "main", dropped="other")
    assert "nothing was done" in text_of(decide(admin, erasure, "apply"))
    assert not Player.objects.exclude(tombstone="").exists()


def test_names_from_held_results_and_ids_in_other_fields_go_too(server, admin):
    server.result("m", "7656119", "b")
    held = result_body("m", "b", "7656119") | {"events": [{"killer": 7656119, "killer_name": "Heldname"}]}
    held["players"][1] |= {"player_name": "Heldname", "party_id": "party-7656119"}
    server.call("results", held)
    correct(admin, "erase", "7656119")
    later = result_body("later", "b", "c")
    later["players"][0]["party_id"] = "7656119"
    server.call("results", later)

    stored = repr(list(ReceivedResult.objects.values("body", "record")))
    assert "7656119" not in stored
    assert "Heldname" not in stored


def test_redaction_leaves_field_names_and_namesakes_alone():
    line = {"player_id": "other", "player_name": "Ash Ketchum", "damage": 5}
    assert Redactor({"gone": "erased-x"}, ["Ash", "Damage"]).value(line) == line
