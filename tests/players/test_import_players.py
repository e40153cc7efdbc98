import pytest
from django.core.management import CommandError

from ratings.models import Levels, Player
from tests.support import example
from tests.support.history import exported, import_players

pytestmark = pytest.mark.django_db


def test_the_same_file_again_changes_nothing():
    assert "4 new" in import_players(example.PLAYERS)
    assert "0 new, 0 updated, 4 unchanged" in import_players(example.PLAYERS)
    assert Levels.objects.count() == 4


def test_a_dry_run_writes_nothing():
    assert "4 new" in import_players(example.PLAYERS, "--dry-run")
    assert not Player.objects.exists()


def test_ids_stay_text_and_blanks_keep_what_is_known():
    import_players("player_id,player_name,discord_id,tier\n007,Seven,1234567890123456789,s\n7,Other,,\n")
    import_players("player_id,player_name,discord_id,tier\n007,,,\n")
    stored = Player.objects.order_by("external_id").values_list("external_id", "name", "discord_id", "tier")
    assert list(stored) == [("007", "Seven", "1234567890123456789", "S"), ("7", "Other", "", "")]


def test_an_export_is_safe_in_a_spreadsheet_and_can_be_imported_again():
    import_players("player_id,player_name\n-x,=1+1\n")
    assert exported()["'-x"]["player_name"] == "'=1+1"
    assert "1 unchanged" in import_players("player_id,player_name\n'-x,'=1+1\n")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("b,0,", "Row 3, column mage_rank, '0': expected a whole number from 1"),
        ("b,2.5,", "Row 3, column mage_rank, '2.5'"),
        ("b,2,Z", "Row 3, column tier, 'Z': expected one of S, A"),
        ("a,6,", "Row 3, column player_id, 'a': row 2 describes this player differently"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(row, message):
    with pytest.raises(CommandError, match=message):
        import_players(f"player_id,mage_rank,tier\na,5,\n{row}\n")
    assert not Player.objects.exists()


def test_an_old_file_does_not_bring_back_an_old_name():
    for name in ("Old", "New", "Old"):
        import_players(f"player_id,player_name\nz,{name}\n")
    assert Player.objects.get().name == "New"


DETAILS = "player_id,mage_rank,levels_at,discord_id,tier\n"


def details():
    return Player.objects.values_list("discord_id", "tier").get()


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["z,9,2026-03-01,222,A", "z,5,2026-01-01,111,C"], ("222", "A")),
        (["z,5,,111,C", "z,9,,222,A", "z,5,,111,C"], ("222", "A")),
        (["z,9,2026-03-01,,A", "z,5,2026-01-01,111,C\nz,6,2026-02-01,333,B"], ("333", "A")),
    ],
    ids=["dated", "undated", "filling a blank"],
)
def test_an_older_file_replaces_no_discord_id_or_tier_and_says_so(rows, expected):
    *_, summary = (import_players(f"{DETAILS}{row}\n") for row in rows)
    assert details() == expected
    assert "Kept the stored Discord id or tier of 1 player" in summary


@pytest.mark.parametrize("row", ["z,,,222,A", "z,9,,222,A", "z,9,2026-03-01,222,A", "z,,2026-04-01,222,A"])
def test_a_row_that_is_not_older_replaces_them(row):
    import_players(f"{DETAILS}z,5,2026-01-01,,\nz,9,2026-03-01,111,C\n")
    assert "Kept" not in import_players(f"{DETAILS}{row}\n")
    assert details() == ("222", "A")


@pytest.mark.parametrize(
    "files",
    [
        ["z,,,111,", "z,,,222,", "z,,,111,"],
        ["z,5,,111,", "z,5,,222,", "z,5,,111,"],
        ["z,,,111,", "z,,,333,", "z,,,222,", "z,,,111,"],
        ["z,,2026-01-01,111,\nz,,2026-02-01,222,", "z,,,111,"],
        ["z,9,2026-03-01,222,", "z,5,2026-01-01,111,", "z,,,111,"],
        ["z,5,2026-01-01,111,", "z,,,222,", "z,5,2026-01-01,111,"],
    ],
    ids=["no levels", "same levels", "two back", "from one file", "from an older file", "dated before"],
)
def test_an_old_row_never_restores_a_discord_id_that_the_player_held_earlier(files):
    *_, summary = (import_players(f"{DETAILS}{rows}\n") for rows in files)
    assert details() == ("222", "")
    assert "0 updated, 1 unchanged" in summary
    assert "a Discord id that they held earlier" in summary


def test_a_later_date_or_a_server_can_return_a_player_to_a_discord_id(server):
    history = f"{DETAILS}z,,2026-01-01,111,\nz,,2026-02-01,222,\n"
    import_players(history)
    import_players(f"{DETAILS}z,,2026-03-01,111,\n")
    assert details() == ("111", "")
    import_players(history)
    assert details() == ("111", "")
    server.call("players", {"players": [{"player_id": "z", "discord_id": "222"}]})
    assert details() == ("222", "")
    import_players(f"{DETAILS}z,,,111,\n")
    assert details() == ("222", "")


def test_a_discord_id_that_one_player_gave_up_can_go_to_another():
    for rows in ("y,,,111,", "y,,,222,", "z,,,111,"):
        import_players(f"{DETAILS}{rows}\n")
    assert dict(Player.objects.values_list("external_id", "discord_id")) == {"y": "222", "z": "111"}


def test_a_history_that_ends_in_the_present_discord_id_keeps_it():
    for rows in ("z,,,222,", "z,,2026-01-01,111,\nz,,,222,", "z,,,111,"):
        import_players(f"{DETAILS}{rows}\n")
        assert details() == ("222", "")
