"""Records sides that another matchmaker made. The balancer's own choice is frozen beside them."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.utils import timezone
from more_itertools import flatten, map_reduce

from elefrac_admin.clock import is_recent
from elefrac_admin.errors import Conflict
from matchmaking.core.decisions import Decision
from matchmaking.core.makers import Maker
from matchmaking.core.sources import numbering_of
from matchmaking.core.splits import CannotSplit
from matchmaking.lobbies.changing import set_maker
from matchmaking.lobbies.forming import admit, decide_for, pairs_by_key, review_result_again, why_not_balanced
from matchmaking.lobbies.game import Move, lobby_called, match_of
from matchmaking.lobbies.places import Place, places_before, places_in, record_change, sides_of
from matchmaking.lobbies.storage import NewLobby, store_lobbies, store_parties
from matchmaking.models import ApiKey, Lobby, Party, Pickup
from ratings.core.ledger import INSTANT
from ratings.ledger.generations import ratings_lock
from ratings.models import Generation, Match
from ratings.players.identities import present_match_id

STILL_FORMING = timedelta(minutes=2)


class SentLobby(NamedTuple):
    match_id: str
    mode: str
    team_1: Sequence[str]
    team_2: Sequence[str]
    # Whoever is in none of them is a solo.
    parties: Sequence[Sequence[str]]
    formed_at: datetime | None
    keep_apart: Sequence[Sequence[str]]
    # It takes the place of whatever players and sides its lobby has.
    replace: bool


class LineUp(NamedTuple):
    """Players are given by key."""

    sides: list[set[int]]
    parties: list[list[int]]

    @property
    def parties_by_side(self) -> list[list[int]]:
        """A party that the other matchmaker has parted becomes two."""
        halves = (map_reduce(party, lambda player: player in self.sides[0]) for party in self.parties)
        return [half for both in halves for half in both.values()]

    @property
    def teams(self) -> dict[Any, int]:
        return {player: team for team, side in enumerate(self.sides, 1) for player in side}

    def is_that_of(self, places: Sequence[Place]) -> bool:
        return self.sides == [set(side) for side in sides_of(places)]


def record_lobby(server: ApiKey, sent: SentLobby) -> None:
    """It may come before or after its result, and any number of times."""
    with ratings_lock():
        match_id = present_match_id(sent.match_id)
        keys = admit(match_id, [*sent.team_1, *sent.team_2])
        in_parties = set(flatten(sent.parties))
        solos = [[player_id] for player_id in (*sent.team_1, *sent.team_2) if player_id not in in_parties]
        line_up = LineUp(
            [{keys[player_id] for player_id in side} for side in (sent.team_1, sent.team_2)],
            [[keys[player_id] for player_id in party] for party in (*sent.parties, *solos)],
        )
        stored = lobby_called(match_id)
        lobby = stored or Lobby(external_id=match_id, mode=sent.mode, server=server, maker=Maker.ELSEWHERE)
        match = match_of(lobby)
        if stored:
            if _is_news(lobby, match, sent, line_up):
                _replace_sides(server, lobby, match, line_up)
            return

        if (played := _sides_played(match)) and not _overlap_by_half(played, line_up.teams):
            raise Conflict("match_id: this id has the result of other players.")
        lobby.keep_apart = pairs_by_key(sent.keep_apart, keys)
        lobby.formed_at = sent.formed_at or _before_the_result(match, timezone.now())
        live = Generation.live()
        ours = _our_choice(lobby, line_up, live, _before_the_result(match, lobby.formed_at))
        is_past = bool(match) or not is_recent(lobby.formed_at, STILL_FORMING)
        new = NewLobby(lobby, line_up.parties_by_side, ours, line_up.sides[0])
        store_lobbies([new], live.rule_set, are_past=is_past)
        review_result_again(lobby)


def _is_news(lobby: Lobby, match: Match | None, sent: SentLobby, line_up: LineUp) -> bool:
    """Our sides give way to the game's, which may never have had our answer. An id used twice is refused."""
    places, is_theirs = places_in(lobby), lobby.maker == Maker.ELSEWHERE
    if lobby.mode != sent.mode:
        raise Conflict("match_id: a different lobby already has this id.")
    if line_up.is_that_of(places) and (is_theirs or not sent.replace):
        return False
    if not sent.replace:
        if any(line_up.is_that_of(places_before(change)) for change in lobby.changes.all()):
            return False
        if is_theirs or not _overlap_by_half([place.player for place in places], line_up.teams):
            raise Conflict(
                "match_id: a different lobby already has this id. If its sides have changed, send "
                '"replace": true.'
            )
    if lobby.cancelled:
        raise Conflict("This lobby is cancelled, so nothing was changed.")
    if lobby.server_id is None or Pickup.objects.filter(lobby=lobby).exists():
        raise Conflict("match_id: this game belongs to a queue or a moderator, so its sides cannot be sent.")
    if (played := _sides_played(match)) and numbering_of(played, line_up.teams) is None:
        raise Conflict("match_id: this lobby has its result, and that has other sides.")
    return True


def _sides_played(match: Match | None) -> dict[Any, int | None]:
    return dict(match.participants.exclude(player=None).values_list("player", "team")) if match else {}


def _overlap_by_half(ours: Collection[int], theirs: Collection[int]) -> bool:
    """Says whether over half of the smaller group is in the other."""
    return 2 * len(set(ours).intersection(theirs)) > min(len(ours), len(theirs))


def _replace_sides(server: ApiKey, lobby: Lobby, match: Match | None, line_up: LineUp) -> None:
    before, live = places_in(lobby), Generation.live()
    late = {place.player for place in before if place.joined_late}
    lobby.parties.all().delete()
    store_parties(
        [
            (
                Party(
                    lobby=lobby,
                    position=n,
                    team=1 if party[0] in line_up.sides[0] else 2,
                    joined_late=party[0] in late,
                ),
                party,
            )
            for n, party in enumerate(line_up.parties_by_side, 1)
        ]
    )
    Lobby.objects.filter(pk=lobby.pk).update(unbalanced_because="")
    set_maker(lobby, Maker.ELSEWHERE)
    ours = _our_choice(lobby, line_up, live, _before_the_result(match, max(lobby.formed_at, timezone.now())))
    record_change(
        lobby, Move.SIDES_SENT, server, before, rule_set=live.rule_set, record=ours and ours.to_json()
    )
    review_result_again(lobby)


def _our_choice(lobby: Lobby, line_up: LineUp, live: Generation, moment: datetime) -> Decision | None:
    """There is none for a lobby that the balancer would not have split."""
    if not why_not_balanced(lobby.mode, len(line_up.parties)):
        with suppress(CannotSplit):
            return decide_for(lobby, line_up.parties, live, moment)
    return None


def _before_the_result(match: Match | None, moment: datetime) -> datetime:
    """A choice that knew how the game ended would be no fair comparison."""
    return min(moment, match.played_at - INSTANT) if match else moment
