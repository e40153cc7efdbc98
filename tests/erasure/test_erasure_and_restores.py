"""A restore erases again whoever the site has erased since the backup."""

import tarfile
from pathlib import Path

import pytest

from elefrac_admin.jobs.models import Job
from elefrac_admin.staff.models import LoginPolicy, User
from elefrac_admin.staff.roles import Role
from matchmaking.models import Note, ReceivedResult
from ratings.ledger.updating import rate_waiting_changes
from ratings.models import Correction, ErasedLabel, Match, MatchImport, Player, PlayerRating
from tests.support.corrections import correct, decide, propose
from tests.support.erasure import MATCHES, columns_holding, erase, figures, plant_labels
from tests.support.game_server import result_body
from tests.support.history import HEADER, command, game, import_matches, import_players
from tests.support.pages import text_of

pytestmark = pytest.mark.django_db(transaction=True)

RELEASED = sorted(Path(__file__).parents[1].glob("released/format_*/simulated-sites.tar.xz"))


def restore(path):
    return command("restore", path)[1]


def complain(admin, match_id, text):
    admin.post(
        f"/cases/new/{Match.objects.get(external_id=match_id).pk}/", {"category": "other", "text": text}
    )


def complaints():
    return list(Note.objects.filter(kind="complaint").order_by("pk").values_list("text", flat=True))


def test_a_restore_erases_again_everywhere_and_no_figure_moves(admin, back_up, client_for):
    server = plant_labels(admin)
    server.result("zq-7731-duel", "zq-7731", "c", 60)
    backup, before = back_up(), figures()
    saved = backup.read_bytes()
    erasure = erase(admin, "zq-7731")
    server.result("since", "b", "c", 70)
    matches = set(Match.objects.exclude(external_id="since").values_list("external_id", "map", "mode"))

    for _ in range(2):
        report = restore(backup)
        assert f"These accounts were erased again: Erased player {erasure.player_id}." in report
        assert "uillon" not in report.lower()
        assert columns_holding("uillon", "game_of_qui", "zq-7731") == []
        assert set(Match.objects.values_list("external_id", "map", "mode")) == matches
        assert figures() == before
    assert backup.read_bytes() == saved
    command("verify")
    assert "0 new, 1 already stored" in import_matches(MATCHES)
    assert server.result("zq-7731-duel", "zq-7731", "c", 60)[0] == "duplicate"
    page = client_for(Role.ADMIN).get(Correction.objects.get(kind="erase").get_absolute_url())
    assert "Kept an erasure through a restore" in text_of(page)
    assert "eras" not in restore(back_up()).lower().replace(str(backup.parent).lower(), "")


def test_what_was_spared_stays_and_a_typed_nickname_goes(server, admin, back_up):
    import_players("player_id,player_name\nf-1,Frost\n")
    server.call("results", result_body("frost-final", "f-1", "b") | {"map": "Frost Hollow"})
    server.call("results", result_body("m", "b", "c", 30) | {"map": "Snowy's Peak"})
    for text in ("The frost spell is too strong", "Frost cheats", "Snowy cheats"):
        complain(admin, "m", text)
    backup = back_up()
    spared = ["The frost spell is too strong", "Frost Hollow", "frost-final"]
    erase(admin, "f-1", spared, words="Snowy")

    restore(backup)
    assert complaints() == ["The frost spell is too strong", "[erased] cheats", "[erased] cheats"]
    assert Match.objects.get(external_id="frost-final").map == "Frost Hollow"
    assert ReceivedResult.objects.get(claimed_id="frost-final").sent["map"] == "Frost Hollow"
    assert columns_holding("Snowy", "f-1") == []


def test_tombstones_that_the_backup_lacks_are_carried_over(server, admin, back_up):
    server.result("first", "b", "c")
    held = result_body("first", "zq-7731", "d")
    held["players"][0]["player_name"] = "Quillon"
    assert server.call("results", held)["status"] == "held"
    backup = back_up()
    file = "match_id,played_at,mode,player_id,team,result,map,player_name\n" + "".join(
        f"{row},Quillon Park,{name}\n"
        for row, name in zip(game("zq-7731-1", "zq-7731", "b").splitlines(), ("Quillon", ""), strict=True)
    )
    import_matches(file)
    erase(admin, "zq-7731")

    assert "Erased accounts that the backup lacks, and that stay erased: 1." in restore(backup)
    command("verify")
    assert "1 new" in import_matches(file)
    assert columns_holding("Quillon", "zq-7731") == []


def test_a_second_erasure_since_the_backup_holds_too(server, admin, back_up):
    import_players("player_id,player_name\nq,Quillon\n")
    erasure = correct(admin, "erase", "q")
    server.call("results", result_body("m", "b", "c") | {"map": "Quillon Park"})
    complain(admin, "m", "Quillon is back")
    backup = back_up()
    erase(admin, Player.objects.get(pk=erasure.player_id).external_id, words="Quillon")
    restore(backup)
    assert columns_holding("Quillon") == []


def test_a_backup_from_another_line_of_history_is_erased_by_the_defaults(server, admin, back_up, client_for):
    """The site has never seen the note, the map or the proposal, and has not erased Vex."""
    import_players("player_id,player_name\nq-1,Quillon\nv-1,Vex\n")
    server.result("m", "q-1", "v-1")
    complain(admin, "m", "Vex and Quillon")
    common = back_up()
    server.call("results", result_body("q-1-again", "q-1", "b", 30) | {"map": "Quillon Park"})
    complain(admin, "m", "Quillon again")
    correct(admin, "erase", "v-1")
    other_line = back_up()

    command("flush", "--no-input")
    restore(common)
    correct(client_for(Role.ADMIN), "erase", "q-1")
    restore(other_line)
    assert complaints() == ["[erased] and [erased]", "[erased] again"]
    assert columns_holding("Quillon", "q-1", "Vex", "v-1") == []
    assert ErasedLabel.objects.count() == 1


def test_a_waiting_proposal_and_an_undone_import_hide_no_name(admin, back_up):
    import_matches(HEADER + game("m", "zq-7731", "b"))
    propose(admin, "erase", "zq-7731", words="Snowy", reason="Snowy asked")
    proposal = Correction.objects.get()
    command("undo_import", MatchImport.objects.get().pk, "--reason", "A trial")
    backup = back_up()
    import_matches(HEADER + game("m", "zq-7731", "b"))
    decide(admin, proposal, "preview")
    assert "is applied" in text_of(decide(admin, proposal, "apply"))

    restore(backup)
    assert Correction.objects.get(kind="erase").state == "applied"
    import_matches(HEADER + game("m", "zq-7731", "b"))
    assert columns_holding("Snowy", "zq-7731") == []


@pytest.mark.parametrize("archive", RELEASED, ids=lambda archive: archive.parent.name)
def test_a_backup_from_a_release_is_erased_again(archive, back_up, client_for, tmp_path):
    with tarfile.open(archive) as sites:
        name = {"format_1": "glicko2", "format_2": "team_skill_scores"}[archive.parent.name]
        sites.extract(f"{name}/backup.sqlite3", tmp_path, filter="data")
    restore(backup := tmp_path / name / "backup.sqlite3")
    LoginPolicy.objects.all().delete()
    User.objects.update(has_two_factor=False)
    Job.objects.filter(finished_at=None).update(status="failed")
    busiest = PlayerRating.objects.order_by("matches", "player").last().player
    erase(client_for(Role.ADMIN), busiest.external_id)
    texts = list(ReceivedResult.objects.order_by("pk").values_list("body", "record"))
    before = figures()

    assert f"erased again: Erased player {busiest.pk}" in restore(backup)
    assert Player.objects.get(pk=busiest.pk).name == f"Erased player {busiest.pk}"
    assert list(ReceivedResult.objects.order_by("pk").values_list("body", "record")) == texts
    assert columns_holding(f'"{busiest.external_id}"', f"'{busiest.external_id}'") == []
    rate_waiting_changes()  # The backup was made while some were waiting.
    assert figures() == before


def test_a_restore_that_fails_while_erasing_leaves_the_site_as_it_was(admin, back_up, monkeypatch):
    import_players("player_id\nzq-7731\n")
    backup = back_up()
    correct(admin, "erase", "zq-7731")
    import_players("player_id\nsince\n")

    def fail():
        raise OSError("No space left on device")

    monkeypatch.setattr("matchmaking.erasure.erasing.discard_all_uploads", fail)
    with pytest.raises(OSError, match="No space"):
        restore(backup)
    assert Player.objects.filter(external_id="since").exists()
    assert columns_holding("zq-7731") == []
