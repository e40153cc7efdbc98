import json

import pytest
from django.core.management import CommandError

from tests.support.history import with_file


def balance(rows, *options):
    return json.loads(with_file("balance", "player_id,rating,party_id\n" + rows, *options)[0])


def test_balance_needs_no_database():
    sides = balance("low,864,\n007,1074,\nhigh,1096,\n")
    assert sorted([sides["team_1"], sides["team_2"]]) == [["007"], ["high", "low"]]
    assert sides["gap"] == 94


def test_balance_keeps_parties_and_gives_unknown_players_the_starting_rating():
    assert balance("a,1500,x\nb,1300,x\nc,,\nd,1000,\n")["gap"] == 400


def test_balance_offers_the_short_side_credit():
    assert ["c"] in balance("a,800,\nb,1000,\nc,1200,\n", "--short-side-credit", "300").values()


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a,1,x\nb,2,x\n", "at least two parties"),
        ("a,1,\na,2,\n", "already in the lobby"),
        ("a,nan,\nb,2,\n", "Row 2, column rating"),
        ("".join(f"p{n},1000,\n" for n in range(41)), "at most 40"),
    ],
)
def test_balance_refuses_with_the_cause(rows, cause):
    with pytest.raises(CommandError, match=cause):
        balance(rows)
