"""A file is cleaned as a server's result is, where no rating depends on it."""

import pytest
from django.core.management import CommandError
from pytest import approx

from ratings.models import Match, Participant, Player, Weapon
from tests.support.history import HEADER, MINUTE, game, import_matches, import_players, ratings, with_file

pytestmark = pytest.mark.django_db

NAMED = "match_id,played_at,mode,player_id,team,result,player_name,class\n"
STEAM_ID = "76561198012345678"


def named_game(name):
    first, second = game("m", "a", "b").splitlines()
    return f'{NAMED}{first},"{name}","{name}"\n{second},,\n'


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("\x1b[31mAsh\x1b[0m", "Ash"),
        ("^1Ash", "Ash"),
        ("A\nsh\x00", "A sh"),
        ("\u200b", ""),
        ("A" * 201, "A" * 200),
    ],
    ids=["terminal colours", "quake colours", "control codes", "invisible", "too long"],
)
def test_a_name_or_class_is_cleaned(written, kept):
    assert "Cleaned the column player_name" in import_matches(named_game(written))
    assert Participant.objects.values_list("player__name", "player_class").get(team=1) == (kept or "a", kept)
    assert "0 new, 1 already stored" in import_matches(named_game(written))


def test_names_and_weapons_are_cleaned_in_the_other_files():
    import_matches(HEADER + game("m", "a", "b"))
    import_players("player_id,player_name\na,\x07FF0000Ash\n")
    with_file("import_kills", "match_id,killed_at,victim_id,weapon\nm,2026-03-01T20:00Z,b,Lance\x01\n")
    assert (Player.objects.get(external_id="a").name, Weapon.objects.get().name) == ("Ash", "Lance")


def test_rows_that_a_stray_quotation_mark_has_joined_are_not_cleaned_away():
    first, second = game("m", "a", "b").splitlines()
    with pytest.raises(CommandError, match=r"Row 2, column player_name.*stray quotation mark"):
        import_matches(f'{NAMED}{first},"Ash,\n{second},Birch",\n')


@pytest.mark.parametrize("team", ["Spectator", "observer", "0", "3"])
def test_a_spectator_is_left_out(team):
    summary = import_matches(HEADER + game("m", "a", "b") + f"m,2026-03-01T20:00Z,dominion,watcher,{team},\n")
    assert "Spectators left out: 1, such as in row 4." in summary
    assert ratings() == {"a": approx(1078.80, abs=0.005), "b": approx(921.20, abs=0.005)}


def test_a_side_under_another_name_is_not_taken_for_spectators():
    with pytest.raises(CommandError, match="Row 2, column team, '0': expected 1 or 2"):
        import_matches(HEADER + "m,2026-03-01,dominion,a,0,\nm,2026-03-01,dominion,b,1,\n")


def test_squads_of_a_battle_royale_keep_their_players_and_lose_their_teams():
    rows = "".join(f"m,2026-03-01,battle_royale,p{squad},{squad},\n" for squad in (1, 2, 3))
    assert "whose teams were dropped: 1, such as in row 2" in import_matches(HEADER + rows)
    assert list(Participant.objects.values_list("team", flat=True)) == [None] * 3


@pytest.mark.parametrize("options", [(), ("--dry-run",)])
def test_the_same_game_under_a_new_id_gets_a_warning(options):
    import_matches(HEADER + game("stored", "a", "b"))
    games = game("again", "a", "b") + game("new", "a", "b", MINUTE) + game("twice", "a", "b", MINUTE)
    assert "result as another match: 2, such as again, twice." in import_matches(HEADER + games, *options)


@pytest.mark.parametrize("zone", ["UTC", "Asia/Tokyo"])
def test_matches_that_have_only_a_date_may_repeat(zone):
    games = game("m", "a", "b", "2026-03-01") + game("n", "a", "b", "2026-03-01")
    assert "another match" not in import_matches(HEADER + games, "--timezone", zone)
    assert Match.objects.count() == 2


@pytest.mark.parametrize("rounded", ["7.65612E+16", "7.65e+16", "76561198012345600", "76561198012345680"])
def test_a_rounded_id_is_refused_with_the_likely_player(rounded):
    import_matches(HEADER + game("first", STEAM_ID, "b"))
    with pytest.raises(CommandError, match=f"Row 3, column player_id.*probably the player {STEAM_ID}"):
        import_matches(HEADER + game("m", "b", rounded, MINUTE))
    assert Player.objects.count() == 2


def test_a_players_file_vouches_for_an_id_that_only_looks_rounded():
    import_matches(HEADER + game("first", STEAM_ID, "b"))
    assert f"probably the player {STEAM_ID}" in import_players("player_id\n76561198012345680\n")
    assert "1 new" in import_matches(HEADER + game("m", "76561198012345680", "1e5", MINUTE))


def test_a_file_that_holds_both_forms_of_an_id_is_taken_with_a_warning():
    summary = import_matches(HEADER + game("m", STEAM_ID, "b") + game("n", "76561198012345680", "b", MINUTE))
    assert f"looks rounded: it is probably the player {STEAM_ID}" in summary
