import pytest
from django.core.management import CommandError
from pytest import approx

from ratings.models import Correction, Match, MatchImport, Player
from tests.support.corrections import correct, decide, undo
from tests.support.history import (
    HEADER,
    MINUTE,
    T0,
    command,
    derived_state,
    game,
    import_matches,
    ratings,
    roster,
    with_file,
    work_off_jobs,
)
from tests.support.pages import text_of

pytestmark = pytest.mark.django_db
EARLIER = HEADER + game("old", "a", "b") + roster("waiting", "a", "b", MINUTE)
WRONG = HEADER + game("waiting", "a", "b", MINUTE) + game("new", "a", "stranger", 2 * MINUTE)


def withdraw():
    command("undo_import", "--reason", "Wrong mapping")
    return Correction.objects.latest("pk")


def test_undoing_restores_everything_and_is_itself_reversible(admin):
    import_matches(EARLIER)
    before = derived_state()
    import_matches(WRONG)
    after = derived_state()
    correction = withdraw()
    assert derived_state() == before
    assert not Match.objects.get(external_id="waiting").has_result
    assert "stranger" not in text_of(admin.get("/players/"))
    command("verify")
    undo(admin, correction)
    work_off_jobs()
    assert derived_state() == after
    command("verify")


def test_the_ids_are_free_and_the_old_import_cannot_come_back_over_them(admin):
    import_matches(HEADER + game("m", "a", "b"))
    correction = withdraw()
    assert "1 new" in import_matches(HEADER + game("m", "b", "a"))
    assert ratings() == approx({"b": 1078.80, "a": 921.20}, abs=0.005)
    assert "m has been stored again since" in text_of(decide(admin, correction, "preview"))
    withdraw()
    undo(admin, correction)
    assert ratings() == approx({"a": 1078.80, "b": 921.20}, abs=0.005)
    command("verify")


def test_the_preview_names_cases_corrections_and_kills(admin):
    import_matches(EARLIER)
    with_file("import_kills", f"match_id,killed_at,killer_id,victim_id\nold,{T0},a,b\n")
    void = correct(admin, "void", "old")
    admin.post(f"/cases/new/{Match.objects.get(external_id='old').pk}/", {"category": "other", "text": "Odd"})
    address = f"/corrections/import/{MatchImport.objects.get().pk}/withdraw/"
    assert address in admin.get("/imports/").content.decode()
    page = text_of(admin.post(address, {"reason": "Wrong file"}, follow=True))
    assert [
        part for part in ("Case #", str(void), "old (1 kill)", "withdraws 2 matches") if part not in page
    ] == []
    assert Match.objects.count() == 2
    decide(admin, Correction.objects.latest("pk"), "apply")
    work_off_jobs()
    assert not Match.objects.exists()
    for address in ("/", "/imports/", "/cases/", "/corrections/", void.get_absolute_url(), "/kills/"):
        assert admin.get(address).status_code == 200
    command("verify")


def test_what_a_server_has_reported_or_used_since_stays(server):
    import_matches(HEADER + game("both", "a", "b", 15 * MINUTE) + game("only", "c", "d"))
    assert server.result("both", "a", "b")[0] == "duplicate"
    server.result("later", "c", "e", minute=30)
    withdraw()
    assert set(map(str, Match.objects.all())) == {"both", "later"}
    assert set(Player.objects.values_list("external_id", flat=True)) == set("abce")
    command("verify")


def test_scores_that_it_filled_in_go_with_it():
    import_matches(HEADER + game("m", "a", "b"))
    import_matches(HEADER.replace("\n", ",map\n") + game("m", "a", "b").replace("\n", ",Dustpool\n"))
    withdraw()
    assert Match.objects.get().map == ""
    withdraw()
    with pytest.raises(CommandError, match="no such import"):
        withdraw()
