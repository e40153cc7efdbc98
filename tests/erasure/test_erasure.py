import json
from pathlib import Path

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from matchmaking.core.redaction import Redactor, Words
from matchmaking.models import Case, ReceivedResult
from ratings.models import Correction, Match, Player, PlayerRating
from tests.support.corrections import correct, decide, propose
from tests.support.game_server import result_body
from tests.support.history import HEADER, command, game, import_matches, import_players, work_off_jobs
from tests.support.pages import text_of

pytestmark = pytest.mark.django_db(transaction=True)

LIVE = "eu-zq-7731-1"
SECRETS = ["zq-7731", "zq-alt", "Quillon", "Vexmarrow", "998877665544332211", "112233445566778899"]
PLAYERS = "player_id,player_name,discord_id,mage_rank\nzq-7731,Quillon,998877665544332211,20\nzq-alt,,,\n"
MATCHES = HEADER + game("imported", "zq-7731", "b") + game("zq-alt_game", "zq-alt", "c")
WAVE = {"wave_id": "zq-7731", "mode": "dominion", "side_size": 1, "tickets": [{"party": [p]} for p in "bc"]}


def named_result(match_id, winners="zq-7731", losers="b", minute=30):
    body = result_body(match_id, winners, losers, minute) | {
        "kills": [{"killed_at": "2026-01-01T00:00:00Z", "killer_id": "zq-7731", "victim_id": "b"}],
        "scores": {"Vexmarrow": 12, "b": 3},
        "chat": ["昨日Vexmarrowさんが抜けた"],
    }
    for line in body["players"]:
        line |= (
            {"player_name": "Vexmarrow", "party_id": "zq-7731", "address": "Vexmarrow's"}
            if "zq" in line["player_id"]
            else {}
        )
    return body


def traces(settings):
    stored = repr([list(model._base_manager.values()) for model in apps.get_models()])
    files = [path for path in settings.DATA_DIR.rglob("*") if path.is_file() and "backup" not in str(path)]
    files = [path for path in files if not path.name.startswith("test.sqlite3")]
    if connection.vendor == "sqlite":
        database = Path(connection.settings_dict["NAME"])
        files += database.parent.glob(f"{database.name}*")
    # A second handle on SQLite's shared-memory file would drop its locks.
    stored += "".join(file.read_bytes().decode("latin-1") for file in files if not file.name.endswith("-shm"))
    return [secret for secret in SECRETS if secret.lower() in stored.lower()]


def all_ratings():
    return dict(PlayerRating.objects.values_list("player", "rating"))


@pytest.fixture
def erased(server, admin, settings, tmp_path):
    """A player whose identity had spread everywhere it can."""
    import_players("player_id,discord_id\nzq-7731,112233445566778899\n")
    import_players(PLAYERS)
    file = SimpleUploadedFile("quillon_games.csv", MATCHES.encode())
    preview = admin.post("/jobs/new/import_matches/", {"file": file, "reason": "For Quillon"}).url
    work_off_jobs()
    admin.post(f"{preview}apply/")
    work_off_jobs()
    (folder := tmp_path / "Quillon").mkdir()
    (folder / "zq-7731.csv").write_text(MATCHES)
    command("import_matches", folder / "zq-7731.csv")
    server.call("waves", WAVE)
    server.lobby(LIVE, "zq-7731", "b", minute=20)
    server.call("results", named_result(LIVE))
    server.call("results", named_result(LIVE, "b", "zq-7731"))
    command("merge_players", "zq-7731", "zq-alt", "--reason", "QUILLON has two accounts")
    admin.post(
        f"/cases/new/{Match.objects.get(external_id=LIVE).pk}/",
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
    receipt = server.call("results", named_result(LIVE))
    assert (receipt["status"], receipt["match_id"]) == ("duplicate", LIVE)
    assert server.lobby(LIVE, "zq-7731", "b", minute=20)["match_id"] == LIVE
    assert server.call("waves", WAVE)["lobbies"][0]["match_id"] == "zq-7731-1"
    assert ["zq-7731"] in server.lobby("again", "zq-7731", "b", minute=50).values()
    assert server.call("results", named_result("again", minute=60))["status"] == "accepted"

    assert (traces(settings), Player.objects.count()) == ([], players)
    assert PlayerRating.objects.get(player=erased.player).matches == 4


def test_an_erasure_says_that_it_cannot_be_undone_and_cannot(erased, admin):
    assert "cannot be undone" in text_of(propose(admin, "erase", "b", reason=""))
    decide(admin, erased, "undo", reason="Sorry")
    erased.refresh_from_db()
    assert erased.state == "applied"


@pytest.mark.parametrize(
    ("name", "text", "left"),
    [
        ("Ash", "Ash's crash", "[erased]'s crash"),
        ("Al", "Al is here", "Al is here"),
        ("Quillon Vex", "昨日Quillon Vexさんが抜けた", "昨日[erased]さんが抜けた"),
        ("山田", "昨日山田さんが抜けた", "昨日[erased]さんが抜けた"),
        ("민수", "민수가 나갔다", "[erased]가 나갔다"),
        ("Quillon Vex", "/home/quillon_vex/QuillonVex.csv", "/home/[erased]/[erased].csv"),
        ("Zoë", "zoe\u0308.csv", "[erased].csv"),
        ("Ghost", "Ghost Rider beat Ghost", "Ghost Rider beat [erased]"),
    ],
)
def test_a_name_is_found_however_it_is_embedded(name, text, left):
    assert Words([name], others=["Ghost Rider"]).erase(text) == left


def test_redaction_spares_other_fields_and_other_players():
    redactor = Redactor({"7": "erased-x"}, Words(["7", "Ash", "Al"]).erase)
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
    assert Redactor({"gone": "erased-x"}, Words(["Ash", "Damage"]).erase).value(line) == line


@pytest.fixture
def ghost(server, admin):
    """Returns an unrelated case's page."""
    import_players("player_id,player_name\ng-1,Ghost\ng-2,Ghost Rider\n")
    server.call("results", result_body("m", "g-2", "b") | {"map": "Ghost Town", "scores": {"Ghost Rider": 3}})
    complaint = {"category": "cheating", "text": "Ghost Rider used a ghost hit exploit, says Ghost"}
    return admin.post(f"/cases/new/{Match.objects.get().pk}/", complaint).url


def test_each_mention_is_previewed_and_can_be_spared(ghost, admin):
    mentions = admin.get(propose(admin, "erase", "g-1").url).context["mentions"]
    assert [(m.before[-7:], m.word, m.after[:5]) for m in mentions] == [
        ("used a ", "ghost", " hit "),
        (", says ", "Ghost", ""),
        ("", "Ghost", " Town"),
    ]
    decide(
        admin, Correction.objects.get(), "apply", mention=[m.key for m in mentions], erase=[mentions[1].key]
    )
    assert "Ghost Rider used a ghost hit exploit, says [erased]" in text_of(admin.get(ghost))
    assert ReceivedResult.objects.get().sent["map"] == "Ghost Town"


def test_a_new_mention_makes_the_preview_stale_and_a_namesake_is_spared_by_default(ghost, admin):
    propose(admin, "erase", "g-1")
    admin.post(f"{ghost}act/", {"action": "note", "text": "Ask g-1"})
    import_players("player_id,player_name\ng-3,GHOST\n")
    assert "another player has this name too" in text_of(decide(admin, Correction.objects.get(), "apply"))
    decide(admin, Correction.objects.get(), "apply")
    assert "says Ghost admin" in (page := text_of(admin.get(ghost)))
    assert "Ask [erased]" in page


def test_an_erasure_can_be_run_again_for_what_came_later(erased, server, admin, settings):
    admin.post(f"/cases/{Case.objects.get().pk}/act/", {"action": "note", "text": "Quillon is back"})
    server.call("results", named_result("zq-7731-2", minute=90))
    stand_in = Player.objects.get(pk=erased.player_id).external_id
    assert traces(settings) == ["zq-7731", "Quillon"]
    assert "Give the words to look for" in text_of(propose(admin, "erase", stand_in))

    correct(admin, "erase", stand_in, words="Quillon\nzq-7731")
    assert traces(settings) == []
    assert server.call("results", named_result("zq-7731-2", minute=90))["status"] == "duplicate"


def test_a_new_match_id_keeps_its_place_among_the_matches_of_its_moment(admin):
    import_matches(
        HEADER + game("m", "zq-7731", "b") + game("zq-7731-a", "c", "zq-7731") + game("zz", "b", "c")
    )
    before = all_ratings()
    correct(admin, "erase", "zq-7731")
    command("recalculate")
    assert all_ratings() == before
    assert not Match.objects.filter(external_id__contains="zq").exists()
