import pytest

from matchmaking.core.parties import LobbyPlace, Member, Split, split_as_played
from matchmaking.core.rules import BalanceRules
from matchmaking.core.warnings import play_warnings, quiet_notes, split_warnings
from ratings.core.records import Appearance


def side(*parties):
    return tuple(tuple(Member(0, rating, 100) for rating in party) for party in parties)


@pytest.mark.parametrize(
    ("side_1", "side_2", "concerns"),
    [
        (side([1000, 1100], [900]), side([950], [1000, 1050]), []),
        (side([1000], [1000]), side([1000]), ["uneven"]),
        (side([1000, 1000]), side([1000], [1000]), ["party_shapes"]),
        (side([850, 1150]), side([900, 1100]), ["wide_party"]),
        (side([1274], [1188], [1174]), side([1827], [962], [864]), ["spread"]),
        (side([774], [688], [674]), side([1827], [962], [864]), []),
    ],
)
def test_warnings_about_the_split(side_1, side_2, concerns):
    assert [finding.concern for finding in split_warnings(Split(side_1, side_2), BalanceRules())] == concerns


@pytest.mark.parametrize(
    ("teams", "concerns"),
    [((1, 1, 2, 2), []), ((2, 2, 1, 1), []), ((1, 2, 1, 2), ["not_as_proposed"]), ((1, 1, 2, 2, 1), [])],
)
def test_teams_are_compared_with_the_proposal(teams, concerns):
    humans = [Appearance(player, team) for player, team in enumerate(teams)]
    assert [
        finding.concern
        for finding in play_warnings(
            humans, {player: LobbyPlace(1 + player // 2, None) for player in range(4)}
        )
    ] == concerns


def test_a_leaver_is_a_warning_and_a_late_joiner_only_a_note():
    humans = [Appearance(1, 1, left=True), Appearance(2, 2, joined_late=True)]
    assert [finding.concern for finding in play_warnings(humans, {})] == ["leaver"]
    provisional, late, rare = quiet_notes(humans, provisional=2, rare_classes=["Conduit"])
    assert ("provisional" in provisional, "joined late" in late, "Conduit" in rare) == (True, True, True)


def test_a_party_on_both_sides_counts_as_two():
    seats = [
        (Appearance(player, team, party=1), Member(player, 1000, 100))
        for player, team in enumerate((1, 1, 2))
    ]
    assert [[len(party) for party in parties] for parties in split_as_played(seats)] == [[2], [1]]
