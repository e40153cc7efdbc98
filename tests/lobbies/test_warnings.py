import pytest

from matchmaking.core.parties import LobbyPlace, Member, split_as_played
from matchmaking.core.rules import BalanceRules
from matchmaking.core.warnings import match_warnings, quiet_notes
from ratings.core.records import Appearance, MatchRecord
from tests.support.history import T0


def concerns_of(humans, ratings=None, lobby=None):
    match = MatchRecord(1, "m", T0, "dominion", 1, tuple(humans))
    found = match_warnings(match, ratings or [1000] * len(humans), lobby or {}, BalanceRules())
    return [finding.concern for finding in found]


def side(*parties):
    return parties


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
    seated = [
        (Appearance(0, team, number if len(party) > 1 else None), rating)
        for team, parties in ((1, side_1), (2, side_2))
        for number, party in enumerate(parties, 1)
        for rating in party
    ]
    assert concerns_of(*zip(*seated, strict=True)) == concerns


@pytest.mark.parametrize(
    ("teams", "concerns"),
    [
        ((1, 1, 2, 2), []),
        ((2, 2, 1, 1), []),
        ((1, 2, 1, 2), ["not_as_proposed"]),
        ((1, 1, 2, 2, 1), ["uneven"]),
    ],
)
def test_teams_are_compared_with_the_proposal(teams, concerns):
    humans = [Appearance(player, team) for player, team in enumerate(teams)]
    proposed = {player: LobbyPlace(1 + player // 2, None) for player in range(4)}
    assert concerns_of(humans, lobby=proposed) == concerns


def test_a_leaver_is_a_warning_and_a_late_joiner_only_a_note():
    humans = [Appearance(1, 1, left=True), Appearance(2, 2, joined_late=True)]
    assert concerns_of(humans) == ["leaver"]
    provisional, late, rare = quiet_notes(humans, provisional=2, rare_classes=["Conduit"])
    assert ("provisional" in provisional, "joined late" in late, "Conduit" in rare) == (True, True, True)


def test_a_party_on_both_sides_counts_as_two():
    seats = [
        (Appearance(player, team, party=1), Member(player, 1000, 100))
        for player, team in enumerate((1, 1, 2))
    ]
    assert [[len(party) for party in parties] for parties in split_as_played(seats)] == [[2], [1]]
