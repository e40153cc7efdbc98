"""What can happen to a lobby before its result. A repeat of any call changes nothing."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from django.db.models import Case, When
from django.utils import timezone

from elefrac_admin.db.bulk import delete_unreferenced
from elefrac_admin.errors import Conflict
from matchmaking.core.splits import CannotSplit
from matchmaking.lobbies.forming import admit, decide_for, next_position
from matchmaking.lobbies.places import (
    Place,
    Requester,
    State,
    parties_of,
    places_before,
    places_in,
    record_change,
    sides_of,
    state_of,
)
from matchmaking.lobbies.storage import store_parties
from matchmaking.models import Lobby, LobbyChange, Party
from ratings.ledger.generations import ratings_lock
from ratings.models import Generation
from ratings.players.identities import known_people, people_of, with_aliases

Kind = LobbyChange.Kind


def leave(by: Requester, lobby: Lobby, player_ids: Sequence[str]) -> None:
    with ratings_lock():
        places, people = places_in(lobby), known_people(player_ids)
        present = {place.player for place in places}
        ever = present.union(
            place.player for change in lobby.changes.all() for place in places_before(change)
        )
        if strangers := [player_id for player_id in player_ids if people.get(player_id) not in ever]:
            raise Conflict(f"party: {strangers[0]} is not in this lobby.")
        if leaving := sorted(present.intersection(people.values())):
            require_open(lobby)
            _remove(lobby, leaving)
            record_change(lobby, Kind.LEAVE, by, places, players=leaving)


def substitute(by: Requester, lobby: Lobby, going_id: str, coming_id: str) -> None:
    """The newcomer takes the side, but does not join the party."""
    with ratings_lock():
        places, people = places_in(lobby), known_people([going_id, coming_id])
        going, coming = people.get(going_id), people.get(coming_id)
        place = next((place for place in places if place.player == going), None)
        is_in = any(place.player == coming for place in places)
        if place is None or is_in:
            for earlier in lobby.changes.filter(kind=Kind.SUBSTITUTE):
                if list(map(people_of(earlier.players).get, earlier.players)) == [going, coming]:
                    return
        require_open(lobby)
        if place is None:
            raise Conflict(f"out: {going_id} is not in this lobby.")
        if is_in:
            raise Conflict(f"in: {coming_id} is in this lobby already.")
        coming = coming or admit(lobby.external_id, [coming_id])[coming_id]
        party = Party(
            lobby=lobby, position=next_position(lobby), team=place.team, joined_late=place.joined_late
        )
        _remove(lobby, [place.player])
        store_parties([(party, [coming])])
        record_change(lobby, Kind.SUBSTITUTE, by, places, players=[place.player, coming])


def reroll(by: Requester, lobby: Lobby, attempt: int | None = None) -> str:
    """Returns why the sides stay as they are, if they do. A server numbers its attempts, and staff do not."""
    with ratings_lock():
        changes = list(lobby.changes.all())
        for earlier in changes:
            if attempt and (earlier.attempt or 0) >= attempt:
                return earlier.reason
        require_open(lobby)
        places, live = places_in(lobby), Generation.live()
        players = {place.player for place in places}
        arrangements = [places, *map(places_before, changes)]
        had = [sides_of(then)[0] for then in arrangements if {place.player for place in then} == players]
        try:
            if lobby.unbalanced_because:
                raise CannotSplit(lobby.unbalanced_because)
            decision = decide_for(lobby, parties_of(places), live, max(lobby.formed_at, timezone.now()), had)
        except CannotSplit as cause:
            record_change(lobby, Kind.REROLL, by, places, attempt=attempt, reason=str(cause))
            return str(cause)
        # Of the two ways to number the new sides, this one moves fewer players.
        team_1, team_2 = sides_of(places)
        chosen = decision.chosen.facing(replace(decision.chosen, team_1=team_1, team_2=team_2))
        record = replace(decision, chosen=chosen).to_json()
        set_sides(by, lobby, places, chosen.team_1, attempt=attempt, rule_set=live.rule_set, record=record)
    return ""


def set_sides(
    by: Requester, lobby: Lobby, places: Sequence[Place], team_1: Collection[int], **details: Any
) -> None:
    """Records a reroll. A party that it parts becomes two. Hold `ratings_lock`."""
    on_side_1 = {place.position for place in places if place.player in team_1}
    lobby.parties.update(team=Case(When(position__in=on_side_1, then=1), default=2), joined_late=False)
    parted = [place for place in places if place.position in on_side_1 and place.player not in team_1]
    for players in parties_of(parted):
        _remove(lobby, players)
        store_parties([(Party(lobby=lobby, position=next_position(lobby), team=2), players)])
    record_change(lobby, Kind.REROLL, by, places, **details)


def cancel(by: Requester, lobby: Lobby, reason: str = "") -> None:
    with ratings_lock():
        if not Lobby.objects.filter(pk=lobby.pk, cancelled=True).exists():
            require_open(lobby)
            Lobby.objects.filter(pk=lobby.pk).update(cancelled=True)
            record_change(lobby, Kind.CANCEL, by, places_in(lobby), reason=reason)
        lobby.cancelled = True


def require_open(lobby: Lobby) -> None:
    state = state_of(lobby)
    if state != State.OPEN:
        raise Conflict(f"This lobby is {state}, so nothing was changed.")


def _remove(lobby: Lobby, people: Collection[int]) -> None:
    Party.members.through.objects.filter(with_aliases(people, "player"), party__lobby=lobby).delete()
    delete_unreferenced(lobby.parties.filter(members=None))
