"""A server need not say again, in its result, who queued together."""

import pytest

from matchmaking.lobbies.changing import set_sides
from matchmaking.lobbies.game import find_lobby, game_of
from matchmaking.lobbies.places import parties_of, places_in, sides_of
from matchmaking.models import MatchWarning
from ratings.models import Match, Participant, Player
from tests.support.game_server import result_body
from tests.support.history import HEADER, MINUTE, command, game, import_matches, import_players, ledger
from tests.support.pages import text_of


@pytest.fixture
def sides(server):
    """Of five parties, one of them a pair, so there are 16 - 1 ways to make two sides."""
    import_players("player_id,mage_rank\na,30\nb,28\nc,20\nd,12\ne,6\nf,1\n")
    answer = server.lobby("m", "a b", "c", "d", "e", "f")
    return " ".join(answer["team_1"]), " ".join(answer["team_2"])


def in_a_party():
    return set(Participant.objects.exclude(party=None).values_list("player__external_id", flat=True))


def case_page(admin):
    sent = {"category": "unfair_teams", "text": "Stacked"}
    return text_of(admin.post(f"/cases/new/{Match.objects.get().pk}/", sent, follow=True))


@pytest.mark.parametrize("from_a_file", [False, True])
def test_a_result_that_names_no_parties_takes_its_lobbys(server, admin, sides, from_a_file):
    file = HEADER + game("m", *sides, 15 * MINUTE)
    if from_a_file:
        import_matches(file)
    else:
        server.result("m", *sides)
    page = case_page(admin)
    assert "rank 1 of 15 legal splits" in page
    assert "revised" not in page
    assert in_a_party() == {"a", "b"}
    assert server.result("m", *sides) == ("duplicate", "m")
    assert "0 new, 1 already stored" in import_matches(file)


def test_a_result_that_names_parties_keeps_its_own(server, sides):
    body = result_body("m", *sides)
    for line in body["players"]:
        line["party_id"] = line["player_id"]
    server.call("results", body)
    assert in_a_party() == set()


def test_a_stored_match_without_parties_shows_its_lobbys_and_keeps_its_ratings(server, admin, sides):
    server.result("m", *sides)
    Participant.objects.update(party=None)
    before = ledger()
    command("recalculate")
    assert "rank 1 of 15 legal splits" in case_page(admin)
    assert MatchWarning.objects.filter(concern="party_shapes").exists()
    assert (ledger(), in_a_party()) == (before, set())


def test_new_sides_keep_a_party_whole_unless_they_part_it(server):
    server.lobby("m", "a b c", "d e", "f")
    lobby, ids = find_lobby("m"), dict(Player.objects.values_list("pk", "external_id"))

    set_sides(None, game_of(lobby), [key for key, name in ids.items() if name in "ade"], "tier_draft")

    def named(groups):
        return ["".join(sorted(ids[key] for key in group)) for group in groups]

    assert named(sides_of(places_in(lobby))) == ["ade", "bcf"]
    assert sorted(named(parties_of(places_in(lobby)))) == ["a", "bc", "de", "f"]
