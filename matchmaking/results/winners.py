"""A result of which little more is known than who won. It takes the same path as a server's scoreboard."""

import json
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.utils import timezone

from elefrac_admin.audit.services import Actor
from elefrac_admin.errors import Conflict, Refusal
from matchmaking.core.filing import Hold
from matchmaking.lobbies.places import (
    Place,
    Requester,
    places_before,
    places_in,
    players_by_key,
    record_change,
    server_among,
    sides_of,
)
from matchmaking.lobbies.storage import MEMBER
from matchmaking.models import Lobby, LobbyChange, ReceivedResult
from matchmaking.results.intake import Receipt, receive_result
from matchmaking.results.reading import read_result
from ratings.core.records import result_for
from ratings.ledger.generations import ratings_lock
from ratings.players.identities import known_people

Kind = LobbyChange.Kind


class Outcome(NamedTuple):
    winner: int
    played_at: datetime | None = None
    team_1_score: float | None = None
    team_2_score: float | None = None
    map: str | None = None
    duration: int | None = None
    # The ids of those who quit during the game.
    left: Collection[str] = ()


def report_lobby(by: Requester, lobby: Lobby, outcome: Outcome) -> Receipt:
    with ratings_lock():
        # A repeat must give the same scoreboard, even if someone has joined since.
        latest = lobby.changes.exclude(kind=Kind.JOIN).last()
        first_call = latest if latest and latest.kind == Kind.RESULT else None
        places = places_before(first_call) if first_call else places_in(lobby)
        if not all(sides_of(places)):
            raise Conflict(
                f"This lobby has no two sides to choose between. {lobby.unbalanced_because}".strip()
            )
        if first_call is None:
            require_nobody_twice(lobby)
        leavers = _leavers(outcome.left, places)
        if outcome.played_at:
            outcome = outcome._replace(played_at=_unlike_any_taken_back(lobby, outcome.played_at))
        if first_call is None:
            played_at = outcome.played_at or timezone.now()
            first_call = record_change(lobby, Kind.RESULT, by, places, played_at=played_at)
        ids = _ids_in(lobby, places)
        lines = [
            {"player_id": ids[key], "team": team, "left": key in leavers, "joined_late": late}
            for key, _, team, late in places
        ]
        filled = outcome._replace(
            played_at=outcome.played_at or first_call.played_at, map=outcome.map or lobby.map or None
        )
        return report_lines(by, lobby.external_id, lobby.mode, lines, filled)


def report_lines(
    by: Requester, match_id: str, mode: str, lines: Sequence[dict[str, Any]], outcome: Outcome
) -> Receipt:
    """Each line has at least a `player_id` and a `team`."""
    now, scores = timezone.now(), {1: outcome.team_1_score, 2: outcome.team_2_score}
    body = {
        "match_id": match_id,
        "played_at": (outcome.played_at or now).isoformat(),
        "mode": mode,
        "map": outcome.map,
        "duration": outcome.duration,
        "players": [
            line | {"result": result_for(line["team"], outcome.winner), "team_score": scores[line["team"]]}
            for line in lines
        ],
    }
    user = by.user if isinstance(by, Actor) else None
    reading = replace(read_result(body, now), is_winner_only=True)
    return receive_result(server_among(by), reading, json.dumps(body, indent=1), entered_by=user)


def has_someone_twice(lobby: Lobby) -> bool:
    """A merge can put one person on both sides, and then nobody can say whether they won."""
    places = set(lobby.parties.exclude(team=None).values_list(MEMBER, "team"))
    return len({person for person, _ in places}) < len(places)


def require_nobody_twice(lobby: Lobby) -> None:
    if has_someone_twice(lobby):
        raise Conflict(
            "Two opponents in this game have been merged into one player, so it can have no result. "
            "An admin can undo the merge."
        )


def _unlike_any_taken_back(lobby: Lobby, played_at: datetime) -> datetime:
    """A result with the time of one that was taken back could be mistaken for a repeat of that one."""
    taken_back = ReceivedResult.objects.filter(claimed_id=lobby.external_id, hold=Hold.TAKEN_BACK)
    times = set(taken_back.values_list("played_at", flat=True))
    while played_at in times:
        played_at += timedelta(seconds=1)
    return played_at


def _ids_in(lobby: Lobby, places: Sequence[Place]) -> dict[int, str]:
    """Names each person by the account that the lobby has, so that undoing a merge parts them again."""
    players = players_by_key([place.player for place in places])
    people = {key: player.external_id for key, player in players.items()}
    return people | dict(lobby.parties.values_list(MEMBER, "members__external_id"))


def _leavers(player_ids: Collection[str], places: Sequence[Place]) -> set[int]:
    people, present = known_people(player_ids), {place.player for place in places}
    if strangers := [one for one in player_ids if people.get(one) not in present]:
        raise Refusal(f"left: {strangers[0]} is not in this lobby.")
    return set(people.values())
