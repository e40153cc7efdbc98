"""What happened to a lobby between its forming and its result, in order."""

from datetime import datetime
from typing import NamedTuple

from matchmaking.lobbies.places import Place, places_before, places_in, players_by_key, sides_of
from matchmaking.models import Lobby, LobbyChange
from ratings.models import Player

Kind = LobbyChange.Kind


class Happening(NamedTuple):
    kind: str
    at: datetime
    by: str
    text: str


def story_of(lobby: Lobby) -> list[Happening]:
    """A lobby has an empty story if it was played as it was formed, and a server gave its result."""
    changes = list(lobby.changes.select_related("server", "user"))
    claims = list(lobby.claims.select_related("player__merged_into"))
    if not claims and all(change.kind == Kind.RESULT and change.server for change in changes):
        return []
    states = [*map(places_before, changes), places_in(lobby)]
    players = players_by_key([place.player for places in states for place in places])
    players |= Player.with_hidden.in_bulk([key for change in changes for key in change.players])

    def sides(places: list[Place]) -> str:
        return " against ".join(
            ", ".join(players[key].name for key in side) or "nobody" for side in sides_of(places)
        )

    formed = (
        "The lobby was formed." if lobby.unbalanced_because else f"The lobby was formed: {sides(states[0])}."
    )
    story = [Happening("formed", lobby.formed_at, str(lobby.server or ""), formed)]
    for change, after in zip(changes, states[1:], strict=True):
        names = [players[key].name for key in change.players]
        match change.kind:
            case Kind.JOIN:
                text = f"{', '.join(names)} joined."
            case Kind.LEAVE:
                text = f"{', '.join(names)} left."
            case Kind.SUBSTITUTE:
                text = f"{names[1]} came in for {names[0]}."
            case Kind.TRADE:
                text = f"{names[0]} and {names[1]} traded sides."
            case Kind.RESULT if claims and not (change.user or change.server):
                text = "The players' report counted."
            case Kind.SIDES_SENT:
                text = f"Its server sent other sides: {sides(after)}."
            case Kind.RESULT:
                text = "A result was given."
            case Kind.TAKE_BACK:
                text = "The result was taken back."
            case Kind.REROLL if change.reason:
                text = f"A reroll changed nothing. {change.reason}"
            case Kind.REROLL:
                text = f"It was rerolled: {sides(after)}."
            case _:
                text = f"It was cancelled. {change.reason}"
        kind = "" if change.kind == Kind.REROLL and change.reason else change.kind
        story.append(Happening(kind, change.made_at, str(change.user or change.server or ""), text))
    for claim in claims:
        said = f"that side {claim.winner} won" if claim.winner else "a draw"
        story.append(Happening("claim", claim.at, "", f"{claim.player.person} reported {said}."))
    return [story[0], *sorted(story[1:], key=lambda one: one.at)] if claims else story


def has_changed_since_split(story: list[Happening]) -> bool:
    splits = (Kind.REROLL, Kind.SIDES_SENT)
    kinds = [one.kind for one in story if one.kind in (Kind.LEAVE, Kind.SUBSTITUTE, Kind.TRADE, *splits)]
    return bool(kinds) and kinds[-1] not in splits
