"""Games that someone runs from a page. They take the same paths as a server's."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from django.utils import timezone
from more_itertools import flatten, take, unique_everseen

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.errors import Conflict, Refusal
from elefrac_admin.questions import require_answers
from matchmaking.lobbies import changing
from matchmaking.lobbies.forming import admit, form_lobby, why_not_balanced
from matchmaking.lobbies.game import Game, Move, free_match_id, game_of
from matchmaking.lobbies.storage import MEMBER
from matchmaking.models import Lobby, Party, Pickup
from matchmaking.play import slips
from matchmaking.queues import rolling
from matchmaking.queues.trustees import Caller
from matchmaking.results.claims import require_no_news
from matchmaking.results.intake import Receipt
from matchmaking.results.winners import Outcome, report_lines, report_lobby
from ratings.core.records import SIDES
from ratings.ledger.generations import ratings_lock
from ratings.models import Generation, Match, Player, PlayerRating
from ratings.players.identities import known_people

PLAYERS_OFFERED, LOBBIES_REMEMBERED = 40, 3


def start_game(
    actor: Actor,
    mode: str,
    parties: Sequence[Sequence[str]],
    after: Lobby | None = None,
    answered: Collection[str] = (),
) -> tuple[Lobby, bool]:
    """Returns the game, and whether it is new. `after` is the game on which Next game was pressed."""
    if reason := why_not_balanced(mode, len(parties)):
        raise Refusal(reason)
    with ratings_lock():
        match_id = _new_id()
        keys = admit(match_id, list(flatten(parties)))
        plan = slips.NewGame(mode, [[keys[player_id] for player_id in party] for party in parties], after)
        if same := plan.started_already():
            return same, False
        require_answers(plan.questions(), answered)
        for replaced in plan.replaces():
            changing.cancel(actor, replaced, "Most of its players were given new teams.")
        form_lobby(None, match_id, mode, parties, None)
        lobby = Lobby.objects.get(external_id=match_id)
        audit(actor, "Formed a lobby", lobby)
    return lobby, True


def give_result(actor: Actor, game: Game, outcome: Outcome, answered: Collection[str] = ()) -> Receipt:
    """Call it inside `as_it_was_seen`."""
    require_answers(slips.about_a_tap(game, outcome), answered)
    return report_lobby(actor, game.lobby, outcome)


def enter_result(
    actor: Actor, mode: str, sides: Sequence[Sequence[str]], outcome: Outcome, answered: Collection[str] = ()
) -> Receipt:
    lines = [
        {"player_id": player_id, "team": team}
        for team, ids in zip(SIDES, sides, strict=True)
        for player_id in ids
    ]
    with ratings_lock():
        people = known_people(flatten(sides))
        by_key = [{people.get(player_id, slips.NEWCOMER) for player_id in side} for side in sides]
        require_answers(slips.about_a_past_result(by_key, outcome), answered)
        receipt = report_lines(actor, _new_id(), mode, lines, outcome)
        match = Match.objects.filter(external_id=receipt.match_id).first()
        audit(actor, "Entered a result", match, "" if match else "It was held")
    return receipt


def swap(actor: Actor, game: Game, going: str, coming: str, answered: Collection[str] = ()) -> None:
    """Either id may be empty. Naming someone of the other side to come in makes the two trade sides."""
    person = known_people([coming]).get(coming)
    if not coming:
        changing.leave(actor, game.lobby, [going])
    elif person in game.people:
        if not going:
            raise Conflict(f"{game.players[person]} is in this game already.")
        changing.trade(actor, game.lobby, going, coming)
    else:
        if person and not game.lobby.is_exclusive:
            require_answers(slips.about_other_games([person]), answered)
        if going:
            changing.substitute(actor, game.lobby, going, coming)
        else:
            changing.join(actor, game.lobby, [coming])


def reroll(actor: Actor, game: Game) -> str:
    """A queue's game is split again in its queue's way. Returns why the sides stay, if they do."""
    if pickup := Pickup.objects.filter(lobby=game.lobby).first():
        return rolling.reroll(pickup, Caller(actor))
    return changing.reroll(actor, game.lobby)


@contextmanager
def as_it_was_seen(lobby: Lobby, move: Move, seen: str | None) -> Iterator[Game]:
    """Lets a page make a move only if it showed every change and claim so far."""
    with ratings_lock():
        game = game_of(lobby)
        game.require(move)
        require_no_news(lobby, seen)
        yield game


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


def _new_id() -> str:
    return free_match_id(f"game-{timezone.localtime():%Y%m%d-%H%M}")
