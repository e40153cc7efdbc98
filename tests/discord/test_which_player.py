"""One person holds one place, through a link, a merge or an erasure."""

from matchmaking.models import Lobby, Pickup, SignUp
from ratings.models import Correction, Match, Player
from tests.support.corrections import correct, propose, undo
from tests.support.discord import user_id
from tests.support.erasure import columns_holding
from tests.support.history import import_players
from tests.support.pages import text_of


def link(name):
    import_players(f"player_id,player_name,discord_id\np{name},{name},{user_id(name)}\n")


def test_someone_who_is_linked_while_signed_up_holds_one_place(discord, server):
    discord.type("Ash", "add")
    link("Ash")
    assert "has 1 of 4" in discord.type("Ash", "add")
    assert len(server.call("pickups/add", {"queue": "2v2", "player_id": "pAsh"})["players"]) == 1
    assert "You have left" in discord.type("Ash", "remove")
    discord.type("Ash", "add")
    assert SignUp.objects.get().player.external_id == "pAsh"


def test_someone_who_is_linked_while_playing_stays_in_that_game(discord, sides, server):
    loser = sides[1][0]
    link(loser)
    assert "no result yet" in discord.type(loser, "add")
    swap = {"out": user_id(sides[0][0]), "in": f"p{loser}"}
    assert server.post(f"lobbies/{Lobby.objects.get()}/substitute", swap).status_code == 409
    discord.type(sides[1][1], "report", result="lost")
    assert "counts." in discord.type(loser, "report", result="lost", score="1-3")
    assert (Match.objects.get().winner, Match.objects.get().team_1_score) == (1, 3)


def test_a_ban_outlasts_a_link(discord, admin):
    discord.type("Ash", "add")
    admin.post("/pickups/bans/", {"player": "Ash", "length": 24, "reason": "Left"})
    link("Ash")
    assert "is barred" in discord.type("Ash", "add")


def test_someone_who_was_erased_comes_back_as_a_new_player(discord, admin):
    discord.type("Elm", "add")
    for _ in range(2):
        correct(admin, "erase", SignUp.objects.get().player.external_id)
        assert (columns_holding(user_id("Elm")), SignUp.objects.count()) == ([], 0)
        for _ in range(2):
            assert "has 1 of 4" in discord.type("Elm", "add")
        back = Player.objects.get(discord_id=user_id("Elm"))
        assert (back.name, back.tombstone) == ("Elm", "")


def test_two_who_are_in_one_game_are_not_merged_and_old_ones_get_no_result(discord, sides, admin, clock):
    kept, dropped = (user_id(side[0]) for side in sides)
    assert "take one of them out" in text_of(propose(admin, "merge", kept, dropped=dropped))
    assert not Correction.objects.exists()

    clock.move(hours=3)
    discord.type(sides[0][0], "report", result="won")
    merge = correct(admin, "merge", kept, dropped=dropped)
    clock.move(minutes=16)
    discord.settle()
    (message,) = discord.in_channel("Side 1:")
    assert "have been merged" in discord.type(sides[1][0], "report", result="lost")
    assert "have been merged" in text_of(admin.post(f"/play/{Lobby.objects.get().pk}/act/", {"winner": 1}))
    assert (Match.objects.count(), discord.sides(message, sides[1])[1]) == (0, sides[1][1:])
    undo(admin, merge)
    discord.settle()
    assert discord.sides(message, [*sides[0], *sides[1]]) == sides


def test_a_stale_page_removes_someone_who_has_gone_on_to_the_next_list(discord, admin, clock):
    for name in ("Ash", "Birch", "Cedar"):
        discord.type(name, "add")
    clock.move(minutes=11)
    for name in ("Dune", "Elm"):
        discord.type(name, "add")
    listed = text_of(admin.get("/pickups/"))
    assert ("4 of 4" in listed, "Ready check, and 1 waiting" in listed) == (True, True)
    stale = f"{Pickup.objects.get().get_absolute_url()}act/"
    for name in ("Ash", "Birch", "Cedar"):
        discord.type(name, "ready")

    def remove(name):
        sent = {"remove": Player.objects.get(name=name).pk, "from": "queue"}
        return text_of(admin.post(stale, sent, follow=True))

    assert "0 of 4 players" in remove("Elm")
    assert ("no longer signed up" in remove("Elm"), "is in the game" in remove("Ash")) == (True, True)
