"""Sets the sides that another matchmaker made beside those that the balancer would have made."""

from statistics import fmean
from typing import NamedTuple

from more_itertools import map_reduce

from matchmaking.core.decisions import Decision
from matchmaking.core.makers import Maker
from matchmaking.core.parties import members
from matchmaking.models import BalanceDecision, Lobby, LobbyChange, Party
from ratings.core.records import SIDES

LOBBIES_READ = 1000


class TheirSides(NamedTuple):
    """Each gap is a mean, by the ratings that we had when each lobby was formed."""

    lobbies: int
    their_gap: float
    our_gap: float
    same_teams: int
    # In these, the balancer would have made the numbers more even.
    less_even: int


def compare_sides() -> TheirSides | None:
    latest = Lobby.objects.filter(maker=Maker.ELSEWHERE, cancelled=False).order_by("-pk")
    keys = list(latest.values_list("pk", flat=True)[:LOBBIES_READ])
    records = dict(BalanceDecision.objects.filter(lobby__among=keys).values_list("lobby", "record"))
    resent = LobbyChange.objects.filter(lobby__among=keys, kind=LobbyChange.Kind.SIDES_SENT)
    records |= dict(resent.values_list("lobby", "record"))
    places = Party.objects.filter(lobby__among=keys).values_list("lobby", "team", "members")
    teams = map_reduce(places, lambda place: place[:2], lambda place: place[2])

    pairs = []
    for key, record in records.items():
        ours = record and Decision.from_json(record)
        if ours and (theirs := ours.sides_as_split([teams.get((key, side), ()) for side in SIDES])):
            pairs.append((theirs, ours.chosen))
    if not pairs:
        return None
    return TheirSides(
        len(pairs),
        fmean(theirs.gap() for theirs, _ in pairs),
        fmean(ours.gap for _, ours in pairs),
        sum(ours.has_team(member.player for member in members(theirs.side_1)) for theirs, ours in pairs),
        sum(theirs.head_count_difference > ours.players_short for theirs, ours in pairs),
    )
