"""Says why two players who are kept apart are on one side."""

from typing import NamedTuple

from matchmaking.core.preferences import pairs_together
from matchmaking.lobbies.game import Game, Move
from matchmaking.lobbies.places import parties_of
from matchmaking.lobbies.storage import balance_rules
from matchmaking.lobbies.wishes import pairs_among
from matchmaking.models import BalanceDecision
from ratings.models import Generation, Player


class Together(NamedTuple):
    pair: tuple[Player, Player]
    # It follows "because", and names nobody.
    why: str


def kept_apart_but_together(game: Game) -> list[Together]:
    pairs = pairs_together(game.sides, pairs_among(game.lobby, game.people)) if game.is_open else []
    in_one_party = pairs_together(parties_of(game.places), pairs)
    why = _why_not_parted(game) if pairs else ""
    return [
        Together(
            (game.players[first], game.players[second]),
            "they are in one party" if (first, second) in in_one_party else why,
        )
        for first, second in pairs
    ]


def about_pairs(game: Game) -> str:
    """Players may read this, so it does not say who is meant."""
    for together in kept_apart_but_together(game):
        return f"Two players who are kept apart share a side, because {together.why}."
    return ""


def _why_not_parted(game: Game) -> str:
    if balance_rules(Generation.live().rule_set).ignore_keep_apart:
        return "the live rules ignore such pairs"
    moves = [Move.JOIN, Move.SUBSTITUTE, Move.TRADE, Move.REROLL]
    last = game.lobby.changes.filter(kind__in=moves, reason="").last()
    if last and last.kind != Move.REROLL:
        return "the players have changed places since the sides were chosen"
    record = last or BalanceDecision.objects.filter(lobby=game.lobby).first()
    if record and record.record and record.decision.wave:
        return "a wave does not weigh such pairs"
    if record and record.record and not record.decision.is_exact:
        return "the lobby is too large to try every split, and none that was tried parts every such pair"
    if last:
        return "no even split that this lobby has not had parts every such pair"
    return "no even split parted every such pair that was known when the sides were chosen"
