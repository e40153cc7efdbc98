"""An undone import takes away its modes, players, names and Discord ids, unless something else uses them."""

from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from ratings.ledger.changes import Touched
from ratings.matches.staging import staged_import
from ratings.models import AddedMode, Correction, MatchImport, Player, added_modes
from ratings.players.accounts import ensure_players
from tests.support.corrections import decide, undo
from tests.support.dumps import A, B, C, write_dump
from tests.support.history import (
    HEADER,
    command,
    derived_state,
    game,
    import_matches,
    import_players,
    ratings,
    with_file,
    work_off_jobs,
)
from tests.support.lab import switch_to
from tests.support.pages import text_of

pytestmark = pytest.mark.django_db


@pytest.fixture
def dump(tmp_path):
    return write_dump(tmp_path, qc_players=lambda text: f"{text}7,{C},Cy,1400,50\n")


def withdraw(*number):
    command("undo_import", *number, "--reason", "The wrong server")
    return Correction.objects.latest("pk")


def players():
    return set(Player.objects.values_list("external_id", "name", "discord_id"))


@pytest.mark.parametrize("rules", ["published", "team_skill"])
def test_all_that_a_dump_added_goes_and_comes_back(admin, dump, rules):
    switch_to(rules)
    import_players(f"player_id\n{A}\n")
    command("import_pubobot", dump)
    imported, correction = derived_state(), withdraw()
    assert (players(), added_modes()) == ({(A, A, "")}, {})
    assert "4v4" not in text_of(admin.get("/settings/"))
    assert "go with it: 2 (4v4, duel)" in text_of(admin.get(correction.get_absolute_url()))
    undo(admin, correction)
    work_off_jobs()
    assert (players(), list(added_modes())) == ({(A, "Ash", A), (B, "Bo", B)}, ["4v4", "duel"])
    assert derived_state() == imported
    command("verify")


def test_what_something_else_uses_or_has_given_stays(server, dump):
    import_players(f"player_id,discord_id\n{A},\n{B},12345\n")
    command("import_pubobot", dump)
    import_players(f"player_id,discord_id\n{A},{A}\n")
    server.lobby("next", "x", "y", mode="duel")
    import_matches(HEADER + game("other", "x", "y", mode="4v4"))
    withdraw(MatchImport.objects.earliest("pk").pk)
    assert list(added_modes()) == ["4v4", "duel"]
    assert {(A, A, A), (B, B, "12345")} <= players()
    withdraw()
    assert list(added_modes()) == ["duel"]


def test_a_discord_id_stays_until_every_dump_that_gave_it_is_undone(dump):
    import_players(f"player_id\n{A}\n")
    command("import_pubobot", dump)
    command("import_pubobot", write_dump(dump, qc_rating_history=None))
    withdraw(MatchImport.objects.earliest("pk").pk)
    assert (A, "Ash", A) in players()
    withdraw()
    assert (players(), added_modes()) == ({(A, A, "")}, {})


def test_a_dump_can_be_imported_afresh_and_either_import_brings_its_modes_back(admin, dump):
    command("import_pubobot", dump)
    before, first = ratings(), withdraw()
    assert "New modes, balanced and rated: 4v4, duel" in command("import_pubobot", dump)[1]
    assert ratings() == before
    withdraw()
    assert not added_modes()
    undo(admin, first)
    work_off_jobs()
    assert (ratings(), list(added_modes())) == (before, ["4v4", "duel"])


@pytest.mark.parametrize("ratings_go_first", [True, False])
def test_players_keep_their_names_while_they_have_carried_ratings_and_then_go(admin, dump, ratings_go_first):
    command("import_pubobot", dump)
    command("import_ratings", dump, "--centre", 1500)
    carry = Correction.objects.get()
    undo(admin, carry) if ratings_go_first else withdraw()
    staying = {"Ash", "Bo"} if ratings_go_first else {"Ash", "Cy"}
    assert {name for _, name, _ in players()} == staying
    command("verify")
    withdraw() if ratings_go_first else undo(admin, carry)
    assert (players(), ratings()) == (set(), {})
    command("verify")
    command("import_ratings", dump, "--centre", 1500)
    assert ratings() == pytest.approx({A: 1300, C: 900})


def test_a_failed_import_leaves_the_players_of_undone_ratings_as_they_were(admin):
    with_file("import_ratings", "player_id,rating\nvet,1800\n", "--centre", 1500)
    undo(admin, Correction.objects.get())
    with staged_import() as staged:
        ensure_players({"vet"}, Touched(), staged)
    assert (Player.objects.count(), Player.with_hidden.count()) == (0, 1)


def test_an_upgrade_gives_modes_to_their_imports_unless_an_admin_added_them(dump):
    command("add_mode", "Duel")
    command("import_pubobot", dump)
    AddedMode.objects.update(imported_by=None)
    migration = import_module("ratings.migrations.0013_what_imports_add")
    migration.give_modes_to_their_imports(apps, SimpleNamespace(connection=connection))
    withdraw()
    assert list(added_modes()) == ["duel"]


def test_a_proposed_undo_is_cancelled_in_plain_words(admin, dump):
    command("import_pubobot", dump)
    address = f"/corrections/import/{MatchImport.objects.get().pk}/withdraw/"
    assert "Apply Cancel this proposal" in text_of(admin.post(address, {"reason": "Unsure"}, follow=True))
    decide(admin, Correction.objects.get(), "reject")
    assert list(added_modes()) == ["4v4", "duel"]
