"""The moves of a game before its result. A repeat of any call changes nothing."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from django.db.models import Case, When
from django.utils import timezone

from elefrac_admin.db.bulk import delete_unreferenced
from elefrac_admin.errors import Conflict, Refusal
from matchmaking.core.makers import Maker
from matchmaking.core.parties import Split, side_for_late_joiners
from matchmaking.core.splits import CannotSplit
from matchmaking.lobbies.booking import require_free
from matchmaking.lobbies.forming import admit, decide_for, most_players_in, rated_groups, why_not_balanced
from matchmaking.lobbies.game import Game, Move, game_of
from matchmaking.lobbies.places import (
    Place,
    Requester,
    parties_of,
    places_before,
    places_in,
    record_change,
    sides_of,
)
from matchmaking.lobbies.signals import players_entered
from matchmaking.lobbies.storage import store_parties
from matchmaking.models import Lobby, LobbyChange, Party
from ratings.core.records import SIDES
from ratings.core.reports import MAX_ROSTER
from ratings.ledger.generations import ratings_lock
from ratings.models import Generation
from ratings.players.identities import known_people, people_of, with_aliases


def join(by: Requester, lobby: Lobby, party: Sequence[str], team: int | None = None) -> int | None:
    """Returns the side for a party that comes late, unless the lobby has no sides.

    A matchmaker that has chosen the side itself gives it as `team`.
    """
    with ratings_lock():
        game, people = game_of(lobby), list(admit(lobby.external_id, party).values())
        present = [place for place in game.places if place.player in people]
        are_together = len(present) == len(party) and len({place.team for place in present}) == 1
        if not (are_together or game.is_open) and (earlier := _earlier(lobby, Move.JOIN, people)):
            return next(place.team for place in _places_after(earlier) if place.player in people)
        if present:
            if not are_together:
                raise Conflict("party: one of its players is already in this lobby, with another party.")
            if team and present[0].team not in (team, None):
                raise Conflict(f"team: this party is on side {present[0].team} already.")
            return present[0].team
        is_made_elsewhere = lobby.maker == Maker.ELSEWHERE
        # Another matchmaker may tell of a join after the result, as it may of the lobby.
        if not (team and is_made_elsewhere and game.match):
            game.require(Move.JOIN)
        most = MAX_ROSTER if is_made_elsewhere else most_players_in(lobby.mode)
        if len(game.places) + len(party) > most:
            raise Refusal(f"party: a lobby holds at most {most} players.")
        require_free(people, lobby)

        if lobby.unbalanced_because:
            team = None
        elif team is None:
            moment = max(lobby.formed_at, timezone.now())
            side_1, side_2 = rated_groups(Generation.live(), lobby.mode, game.sides, moment)
            team = side_for_late_joiners(Split((side_1,), (side_2,)))
        _add(lobby, people, team, joined_late=True)
        record_change(lobby, Move.JOIN, by, game.places, players=people)
        if game.is_open:
            players_entered.send(Lobby, people=people)
    return team


def leave(by: Requester, lobby: Lobby, player_ids: Sequence[str]) -> None:
    with ratings_lock():
        game, people = game_of(lobby), known_people(player_ids)
        present = {place.player for place in game.places}
        ever = present.union(
            place.player for change in lobby.changes.all() for place in places_before(change)
        )
        if strangers := [player_id for player_id in player_ids if people.get(player_id) not in ever]:
            raise Conflict(f"party: {strangers[0]} is not in this lobby.")
        leaving = sorted(present.intersection(people.values()))
        if not leaving or (not game.is_open and _earlier(lobby, Move.LEAVE, list(people.values()))):
            return
        game.require(Move.LEAVE)
        _remove(lobby, leaving)
        record_change(lobby, Move.LEAVE, by, game.places, players=leaving)


def substitute(by: Requester, lobby: Lobby, going_id: str, coming_id: str) -> None:
    """The newcomer takes the side, but does not join the party."""
    with ratings_lock():
        game, people = game_of(lobby), known_people([going_id, coming_id])
        going, coming = people.get(going_id), people.get(coming_id)
        place = next((place for place in game.places if place.player == going), None)
        is_in = any(place.player == coming for place in game.places)
        if not (game.is_open and place) and _earlier(lobby, Move.SUBSTITUTE, [going, coming]):
            return
        game.require(Move.SUBSTITUTE)
        if place is None:
            raise Conflict(f"out: {going_id} is not in this lobby.")
        if is_in:
            raise Conflict(f"in: {coming_id} is in this lobby already.")
        coming = coming or admit(lobby.external_id, [coming_id])[coming_id]
        require_free([coming], lobby)
        _add(lobby, [coming], place.team, joined_late=place.joined_late)
        _remove(lobby, [place.player])
        record_change(lobby, Move.SUBSTITUTE, by, game.places, players=[place.player, coming])
        players_entered.send(Lobby, people=[coming])


def trade(by: Requester, lobby: Lobby, one_id: str, other_id: str) -> None:
    """Two opponents change places, and each leaves any party."""
    with ratings_lock():
        game, people = game_of(lobby), list(known_people([one_id, other_id]).values())
        game.require(Move.TRADE)
        places = [place for place in game.places if place.player in people]
        if {place.team for place in places} != {1, 2}:
            raise Conflict("Choose one player from each side.")
        _remove(lobby, people)
        for place, opponent in (places, places[::-1]):
            _add(lobby, [place.player], opponent.team, joined_late=place.joined_late)
        set_maker(lobby, Maker.STAFF)
        record_change(lobby, Move.TRADE, by, game.places, players=[place.player for place in places])


def reroll(by: Requester, lobby: Lobby, attempt: int | None = None) -> str:
    """Returns why the sides stay as they are, if they do. A server numbers its attempts, and staff do not."""
    with ratings_lock():
        if attempt and (earlier := lobby.changes.filter(attempt__gte=attempt).first()):
            return earlier.reason
        game, live = game_of(lobby), Generation.live()
        game.require(Move.REROLL)
        try:
            if why_not := lobby.unbalanced_because or _why_never_balanced(lobby):
                raise CannotSplit(why_not)
            moment = max(lobby.formed_at, timezone.now())
            decision = decide_for(lobby, parties_of(game.places), live, moment, splits_had(game))
        except CannotSplit as cause:
            record_change(lobby, Move.REROLL, by, game.places, attempt=attempt, reason=str(cause))
            return str(cause)
        # Of the two ways to number the new sides, this one moves fewer players.
        team_1, team_2 = game.sides
        chosen = decision.chosen.facing(replace(decision.chosen, team_1=team_1, team_2=team_2))
        record = replace(decision, chosen=chosen).to_json()
        details = {"attempt": attempt, "rule_set": live.rule_set, "record": record}
        set_sides(by, game, chosen.team_1, Maker.BALANCER, **details)
    return ""


def _why_never_balanced(lobby: Lobby) -> str:
    """Sides that were made elsewhere may be of a mode that the balancer leaves alone."""
    return why_not_balanced(lobby.mode, len(SIDES)) if lobby.maker == Maker.ELSEWHERE else ""


def splits_had(game: Game) -> list[list[int]]:
    """Gives one side of each split that its present players have been in."""
    arrangements = [game.places, *map(places_before, game.lobby.changes.all())]
    return [sides_of(then)[0] for then in arrangements if {p.player for p in then} == set(game.people)]


def set_sides(by: Requester, game: Game, team_1: Collection[int], maker: Maker, **details: Any) -> None:
    """Records a reroll. A party that it parts becomes two. Hold `ratings_lock`."""
    lobby, places = game.lobby, game.places
    on_side_1 = {place.position for place in places if place.player in team_1}
    lobby.parties.update(team=Case(When(position__in=on_side_1, then=1), default=2), joined_late=False)
    parted = [place for place in places if place.position in on_side_1 and place.player not in team_1]
    for players in parties_of(parted):
        _remove(lobby, players)
        _add(lobby, players, team=2)
    set_maker(lobby, maker)
    record_change(lobby, Move.REROLL, by, places, **details)


def set_maker(lobby: Lobby, maker: Maker) -> None:
    lobby.maker = maker
    lobby.save(update_fields=["maker"])


def cancel(by: Requester, lobby: Lobby, reason: str = "") -> None:
    with ratings_lock():
        if not Lobby.objects.filter(pk=lobby.pk, cancelled=True).exists():
            game = game_of(lobby)
            game.require(Move.CANCEL)
            Lobby.objects.filter(pk=lobby.pk).update(cancelled=True)
            record_change(lobby, Move.CANCEL, by, game.places, reason=reason)
        lobby.cancelled = True


def _earlier(lobby: Lobby, move: Move, people: Sequence[int | None]) -> LobbyChange | None:
    """Finds the same move, made for the same people. Only in a substitution does their order matter."""
    for change in lobby.changes.filter(kind=move):
        persons = people_of(change.players)
        theirs = [persons[key] for key in change.players]
        if theirs == list(people) or (move != Move.SUBSTITUTE and set(theirs) == set(people)):
            return change
    return None


def _places_after(change: LobbyChange) -> list[Place]:
    following = change.lobby.changes.filter(pk__gt=change.pk).first()
    return places_before(following) if following else places_in(change.lobby)


def _add(lobby: Lobby, people: Sequence[int], team: int | None, *, joined_late: bool = False) -> None:
    position = 1 + max(lobby.parties.values_list("position", flat=True), default=0)
    store_parties([(Party(lobby=lobby, position=position, team=team, joined_late=joined_late), people)])


def _remove(lobby: Lobby, people: Collection[int]) -> None:
    Party.members.through.objects.filter(with_aliases(people, "player"), party__lobby=lobby).delete()
    delete_unreferenced(lobby.parties.filter(members=None))
