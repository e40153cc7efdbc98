"""Games that someone runs from a page. They take the same paths as a server's."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.utils import timezone
from more_itertools import take, unique_everseen

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.errors import Conflict, Refusal
from matchmaking.lobbies.changing import require_open
from matchmaking.lobbies.forming import form_lobby, why_not_balanced
from matchmaking.lobbies.places import free_match_id
from matchmaking.lobbies.storage import MEMBER
from matchmaking.models import Lobby, Party
from matchmaking.results.intake import Receipt
from matchmaking.results.winners import Outcome, report_lines
from ratings.core.records import SIDES, Mode, has_sides
from ratings.ledger.generations import ratings_lock
from ratings.models import Generation, Match, Player, PlayerRating, added_modes, hidden_modes

PLAYERS_OFFERED, LOBBIES_REMEMBERED = 40, 3


def start_game(actor: Actor, mode: str, parties: Sequence[Sequence[str]]) -> Lobby:
    if reason := why_not_balanced(mode, len(parties)):
        raise Refusal(reason)
    with ratings_lock():
        match_id = _new_id()
        form_lobby(None, match_id, mode, parties, None)
        lobby = Lobby.objects.get(external_id=match_id)
        audit(actor, "Formed a lobby", lobby)
    return lobby


def enter_result(actor: Actor, mode: str, sides: Sequence[Sequence[str]], outcome: Outcome) -> Receipt:
    lines = [
        {"player_id": player_id, "team": team}
        for team, ids in zip(SIDES, sides, strict=True)
        for player_id in ids
    ]
    with ratings_lock():
        receipt = report_lines(actor, _new_id(), mode, lines, outcome)
        match = Match.objects.filter(external_id=receipt.match_id).first()
        audit(actor, "Entered a result", match, "" if match else "It was held")
    return receipt


@contextmanager
def as_it_was_seen(lobby: Lobby, seen: str | None) -> Iterator[None]:
    """Lets a page act on an open lobby only if it has had as many changes as the page showed."""
    with ratings_lock():
        require_open(lobby)
        if seen not in (None, str(lobby.changes.count())):
            raise Conflict(
                "The lobby has changed since you opened this page, so nothing was done. "
                "This is how it stands."
            )
        yield


def recent_players() -> list[Player]:
    """Those of the latest lobbies come first, because they may not have finished a game yet."""
    lobbies = list(Lobby.objects.order_by("-formed_at").values_list("pk", flat=True)[:LOBBIES_REMEMBERED])
    waiting = Party.objects.filter(lobby__among=lobbies).order_by("-lobby").values_list(MEMBER, flat=True)
    rated = PlayerRating.objects.filter(generation=Generation.live())
    played = rated.exclude(last_played_at=None).order_by("-last_played_at").values_list("player", flat=True)
    others = rated.filter(last_played_at=None).order_by("-player").values_list("player", flat=True)
    latest_first = [*waiting, *played[:PLAYERS_OFFERED], *others[:PLAYERS_OFFERED]]
    keys = take(PLAYERS_OFFERED, unique_everseen(latest_first))
    players = Player.objects.filter(tombstone="").in_bulk(keys)
    return [players[key] for key in keys if key in players]


def usual_mode() -> str:
    latest = Match.objects.order_by("-played_at").values_list("mode", flat=True)[:20]
    offered = (mode for mode in (*latest, *added_modes()) if has_sides(mode) and mode not in hidden_modes())
    return next(offered, Mode.DOMINION.value)


def _new_id() -> str:
    return free_match_id(f"game-{timezone.localtime():%Y%m%d-%H%M}")
