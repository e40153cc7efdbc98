"""Every box in which staff type a player finds them in the same way."""

import pytest
from django.core.exceptions import ValidationError

from elefrac_admin.errors import Refusal
from ratings.core.reports import PlayerReport
from ratings.models import Correction, Player
from ratings.players.finding import player_called
from ratings.players.forms import PlayerField, PlayersField, ids_of
from ratings.players.reports import report_players
from tests.support.corrections import correct, propose
from tests.support.erasure import erase
from tests.support.pages import text_of


def report(player_id, *names, discord_id=None):
    for name in names or [None]:
        report_players([PlayerReport(player_id, player_name=name, discord_id=discord_id)])


def id_called(text):
    player = player_called(text)
    return player and player.external_id


@pytest.fixture
def cast(db):
    report("p1", "Old Oak", "Big Oak", discord_id="111")
    report("p2", "p1")
    report("p3", "111", discord_id="p2")
    report("p4", "Big Oak", "Élan")
    report("Ünal Bey")
    report("p5", "José")
    report("p6", "Jose")
    report("p7", "Twin")
    report("p8", "TWIN")


def test_the_surest_clue_wins(cast):
    expected = {
        "p1": "p1",  # and not the player of that name
        "p2": "p2",  # and not the player with that Discord id
        "111": "p1",  # and not the player of that name
        "P4": "p4",
        " big  OAK": "p1",  # and not the player who once had that name
        "bigoak": "p1",
        "éLAN": "p4",
        "elan": "p4",
        "üNALBEY": "Ünal Bey",
        "JOSÉ": "p5",
        "jose": "p6",
        "oldOAK": "p1",
        "Oak": None,
        "%": None,
        "": None,
        " ": None,
        "p\x001": None,
    }
    assert {text: id_called(text) for text in expected} == expected


@pytest.mark.parametrize(("text", "ids"), [("Twin", "p7, p8"), ("P1", "p1, p2")])
def test_those_who_fit_equally_are_named(cast, text, ids):
    with pytest.raises(Refusal, match=f"Several players go by {text}. Give the id of one: {ids}."):
        player_called(text)


def test_a_merge_leads_to_the_person_and_makes_the_aliass_name_a_past_one(cast, admin):
    correct(admin, "merge", "p5", dropped="p8")
    assert [id_called(text) for text in ("p8", "P8", "twin")] == ["p5", "p5", "p7"]
    assert ids_of(["p8"], may_add=False) == ["p8"]  # so that undoing the merge gives the game back to it
    with pytest.raises(ValidationError, match="p5 is there twice"):
        ids_of(["p8", "josé"], may_add=False)


def test_an_erased_player_is_known_by_their_exact_old_id_and_their_stand_in(cast, admin):
    key = Player.objects.get(external_id="p4").pk
    erase(admin, "p4")
    assert player_called("p4").pk == player_called(f"erased PLAYER {key}").pk == key
    assert player_called("P4") is player_called("Élan") is None
    assert ids_of(["p4"], may_add=False) == [Player.objects.get(pk=key).external_id]


def test_many_names_take_no_more_queries_than_one(cast, django_assert_max_num_queries):
    with django_assert_max_num_queries(4):
        assert ids_of(["old oak", "ELAN", "p2", "jose"], may_add=False) == ["p1", "p4", "p2", "p6"]


def test_a_new_name_is_added_only_when_asked_for(cast):
    assert ids_of(["New One", "big oak"], may_add=True) == ["New One", "p1"]
    for names, may_add, problem in [
        (["New One", "p1", "Other"], False, "Nobody goes by New One, Other."),
        (["New One", "newone"], True, "New One is there twice."),
        (["twin"], True, "Give the id of one: p7, p8."),
        (["7.65612E+16"], True, "One of the names will not do"),
    ]:
        with pytest.raises(ValidationError, match=problem):
            ids_of(names, may_add=may_add)


def test_the_fields_give_people_or_say_what_is_wrong(cast):
    assert PlayerField().clean(" BIG OAK ").external_id == "p1"
    assert PlayerField(required=False).clean("") is None
    assert [player.external_id for player in PlayersField().clean("elan\r\n\r\n 111 ")] == ["p4", "p1"]
    for field, text, problem in [
        (PlayerField(), "Nobody", "No player goes by Nobody."),
        (PlayerField(), "twin", "p7, p8"),
        (PlayersField(), "p1\nNobody", "No player goes by Nobody."),
        (PlayersField(), "p1\ntwin", "p7, p8"),
        (PlayersField(most=2), "p1\np2\np3", "List at most 2 players."),
    ]:
        with pytest.raises(ValidationError, match=problem):
            field.clean(text)


def test_a_merge_finds_the_other_account_of_the_same_name(cast, admin):
    assert "No other player goes by elan." in text_of(propose(admin, "merge", "p4", dropped="elan"))
    propose(admin, "merge", "p7", dropped="twin")
    assert Correction.objects.get().dropped.external_id == "p8"
