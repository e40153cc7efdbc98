"""The limits in docs/security.md. Those of the server are in test_public_server.py."""

import io
import zipfile

import openpyxl
import pytest
from django.core.management import CommandError

from ratings.models import Match
from tests.support.game_server import result_body
from tests.support.history import HEADER, command, game, import_matches, import_players


def names(count):
    return " ".join(f"p{number}" for number in range(count))


def test_a_workbook_is_refused_by_its_unpacked_size_before_it_is_unpacked(db):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as workbook:
        for name in ("xl/sharedStrings.xml", "xl/worksheets/sheet1.xml"):
            workbook.writestr(name, "")
            workbook.getinfo(name).file_size = 2**29 + 1
    with pytest.raises(CommandError, match="unpacks to more than 1,024 MB"):
        import_matches(packed.getvalue())


def test_a_row_far_past_the_end_of_a_sheet_is_not_waited_for(db, monkeypatch):
    monkeypatch.setattr("elefrac_admin.tablefile.trimming.LAST_ROW", 100)
    workbook = openpyxl.Workbook()
    workbook.active["A1"], workbook.active["A200"] = "player_id", "a"
    workbook.save(saved := io.BytesIO())
    with pytest.raises(CommandError, match="a sheet ends at row 100"):
        import_players(saved.getvalue())


def test_a_match_holds_500_players(server):
    refused = server.post("results", result_body("m", names(500), "last"))
    assert (refused.status_code, "1 to 500 players" in refused.json()["detail"]) == (422, True)
    with pytest.raises(CommandError, match="at most 500 players"):
        import_matches(HEADER + game("m", names(500), "last"))
    assert not Match.objects.exists()
    assert server.result("m", names(499), "last") == ("accepted", "m")


def test_a_call_holds_the_details_of_1000_players(server):
    players = [{"player_id": name} for name in names(1001).split()]
    assert "at most 1000" in server.post("players", {"players": players}).json()["detail"]
    assert server.call("players", {"players": players[1:]})["created"] == 1000


def test_an_id_holds_200_characters(server):
    import_players(f"player_id\n{'é' * 200}\n")
    with pytest.raises(CommandError, match="at most 200 characters"):
        import_players(f"player_id\n{'é' * 201}\n")
    refused = server.post("players", {"players": [{"player_id": "é" * 201}]})
    assert "at most 200" in refused.json()["detail"]


def test_a_reason_has_a_limit(example_history, admin):
    edit = f"/corrections/match/{Match.objects.earliest('pk').pk}/void/"
    for address, limit in [("/jobs/new/recalculate/", 500), (edit, 4000)]:
        (error,) = admin.post(address, {"reason": "x" * (limit + 1)}).context["form"].errors["reason"]
        assert f"at most {limit} characters" in error


@pytest.mark.parametrize(
    ("arguments", "limit"),
    [
        (["demo", "--port", 65_536], "65,535"),
        (["inflate_rd", "--reason", "x" * 501], "500"),
        (["void_match", "m", "--reason", "x" * 4001], "4,000"),
    ],
)
def test_a_command_names_the_limit_that_an_option_passes(arguments, limit):
    with pytest.raises(CommandError, match=f"argument {arguments[-2]}: .*{limit}"):
        command(*arguments)
