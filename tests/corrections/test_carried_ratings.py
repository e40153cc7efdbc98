import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from pytest import approx

from ratings.models import Correction, Player
from tests.support.corrections import undo
from tests.support.dumps import DUMP, A, write_dump, zipped
from tests.support.history import (
    HEADER,
    MINUTE,
    T0,
    command,
    derived_state,
    exported,
    game,
    import_matches,
    ratings,
    with_file,
    work_off_jobs,
)
from tests.support.lab import switch_to
from tests.support.pages import text_of

pytestmark = pytest.mark.django_db
VETERAN = "player_id,rating,rd\nvet,1800,100\n"


def carry(content, *options):
    return with_file("import_ratings", content, "--centre", "1500", *options)[1]


@pytest.mark.parametrize("ratings_first", [True, False])
def test_the_worked_case_in_either_order(ratings_first):
    steps = [
        lambda: carry(VETERAN, "--starting-points"),
        lambda: import_matches(HEADER + game("m", "new", "vet")),
    ]
    for step in steps if ratings_first else steps[::-1]:
        step()
    assert ratings() == approx({"vet": 1261.55, "new": 1158.55}, abs=0.005)
    assert exported()["vet"]["provisional"] == "true"
    command("verify")


def test_trueskill_converts_and_rows_without_a_rating_are_counted():
    said = with_file(
        "import_ratings", "Player ID;Rating;RD\na;25;8,3333\nb;30;\nc;;1\n", "--centre", "25", "--scale", "24"
    )[1]
    assert "Skipped 1 row with no rating" in said
    assert {who: (float(row["rating"]), round(float(row["rd"]))) for who, row in exported().items()} == {
        "a": (1000, 200),
        "b": (1120, 200),
    }


@pytest.mark.parametrize("rules", ["published", "team_skill"])
def test_a_dated_rating_replaces_what_they_had_and_is_undone_exactly(admin, rules):
    switch_to(rules)
    import_matches(HEADER + game("m", "vet", "other"))
    before, as_of = derived_state(), ("--as-of", (T0 + MINUTE).isoformat())
    carry(VETERAN, *as_of)
    assert ratings()["vet"] == approx(1300)
    assert "Carried over" in text_of(admin.get(Player.objects.get(external_id="vet").get_absolute_url()))
    assert "1 already carried" in carry(VETERAN, *as_of)
    command("verify")
    undo(admin, Correction.objects.get())
    assert derived_state() == before


def test_a_player_twice_for_one_time_is_an_error_and_a_dry_run_writes_nothing():
    with pytest.raises(
        CommandError, match="Row 3, column player_id, 'vet': row 2 has this player for the same time"
    ):
        carry(VETERAN + "vet,1700,\n")
    assert "1 new" in carry(VETERAN, "--dry-run")
    assert (Player.objects.count(), Correction.objects.count()) == (0, 0)


def test_it_asks_what_ratings_mean_only_where_their_players_have_matches():
    with pytest.raises(CommandError, match="None of its players has a match yet"):
        carry(VETERAN, "--includes-history")
    import_matches(HEADER + game("m", "new", "vet"))
    assert "1 new" in carry("player_id,rating\nstranger,1600\n")
    with pytest.raises(
        CommandError, match=r"(?s)already have matches.*--includes-history.*--starting-points"
    ):
        carry(VETERAN)
    assert "count from 2026-03-01 20:00:01 UTC" in carry(VETERAN, "--includes-history")
    assert ratings()["vet"] == approx(1300)
    assert "1 already carried" in carry(VETERAN, "--includes-history")


def test_starting_points_that_are_carried_already_raise_no_question():
    carry(VETERAN)
    import_matches(HEADER + game("m", "new", "vet"))
    assert "0 new, 1 already carried" in carry(VETERAN)


def send(admin, address, **fields):
    """Returns the page that the job leads to."""
    response = admin.post(address, fields)
    if response.status_code == 302:
        work_off_jobs()
        return admin.get(response.url, follow=True)
    return response


def upload(admin, content):
    file = SimpleUploadedFile("board.csv", content.encode()) if isinstance(content, str) else content
    return send(admin, "/jobs/new/import_ratings/", file=file, centre=1500)


def answer(admin, question, meaning):
    return send(admin, f"/corrections/ratings/{question.context['job'].pk}/meaning/", meaning=meaning)


def apply(admin, preview):
    return send(admin, f"/jobs/{preview.context['job'].pk}/apply/")


@pytest.mark.parametrize(("meaning", "rating"), [("includes-history", 1300), ("starting-points", 1261.55)])
def test_the_page_maps_other_titles_and_then_asks(admin, meaning, rating):
    import_matches(HEADER + game("m", "new", "vet"))
    page = upload(admin, "Who,Elo,Deviation,Nick\nvet,1800,100,Ignored\n")
    assert [menu.value() for _, menu in page.context["form"].columns] == [None, "rating", "rd", "player_name"]
    address, menus = page.request["PATH_INFO"], {"column-1": "rating", "column-2": "rd"}
    assert "Say which column holds player_id" in text_of(send(admin, address, **menus))
    question = send(admin, address, **menus | {"column-0": "player_id"})
    assert "They include those matches They are starting points" in text_of(question)
    apply(admin, answer(admin, question, meaning))
    assert ratings()["vet"] == approx(rating, abs=0.005)
    assert exported()["vet"]["player_name"] == "vet"
    assert Correction.objects.get().reason.startswith("From board.csv.")


def test_a_result_after_the_preview_is_not_overwritten_unseen(admin, server):
    import_matches(HEADER + game("m", "new", "vet"))
    preview = answer(admin, upload(admin, VETERAN), "includes-history")
    server.result("later", "vet", "new", minute=30)
    assert "This is a fresh one" in text_of(apply(admin, preview))
    assert not Correction.objects.exists()


@pytest.mark.parametrize("ratings_first", [True, False])
def test_a_bots_ratings_need_only_the_centre_and_include_its_matches(admin, tmp_path, ratings_first):
    folder = write_dump(tmp_path)
    if ratings_first:
        command("import_ratings", folder, "--centre", 1500)
    command("import_pubobot", folder)
    if not ratings_first:
        apply(admin, upload(admin, zipped(DUMP)))
    assert ratings()[A] == approx(1300)
    assert Correction.objects.get().carried_ratings.get().rd == 100
    command("verify")


def test_a_dump_without_its_players_is_refused(tmp_path):
    with pytest.raises(CommandError, match=r"lacks qc_players\.csv"):
        command("import_ratings", write_dump(tmp_path, qc_players=None), "--centre", 1500)
