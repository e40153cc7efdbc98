import pytest
from django.core.management import CommandError
from pytest import approx

from ratings.models import Correction, Player
from tests.support.corrections import undo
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
)
from tests.support.lab import switch_to
from tests.support.pages import text_of

pytestmark = pytest.mark.django_db
VETERAN = "player_id,rating,rd\nvet,1800,100\n"


def carry(content, *options):
    return with_file("import_ratings", content, "--centre", "1500", *options)[1]


@pytest.mark.parametrize("ratings_first", [True, False])
def test_the_worked_case_in_either_order(ratings_first):
    steps = [lambda: carry(VETERAN), lambda: import_matches(HEADER + game("m", "new", "vet"))]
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
