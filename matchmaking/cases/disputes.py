"""Opens a case when players contradict each other, or the result, about who won."""

import hashlib

from elefrac_admin.audit.services import Actor
from elefrac_admin.db.locks import write_lock
from elefrac_admin.wording import score_line
from matchmaking.cases.handling import file_complaint
from matchmaking.lobbies.game import Game, game_of
from matchmaking.models import Case, Claim, Lobby, Note
from matchmaking.results.claims import Standing, claim
from ratings.ledger.generations import ratings_lock
from ratings.models import Player


def report_own_game(
    lobby: Lobby,
    player: Player,
    winner: int,
    scores: tuple[float, float] | None = None,
    *,
    is_trustee: bool = False,
) -> Standing:
    """Takes a claim from Discord. A game has one case, which gets each claim in a dispute once."""
    with ratings_lock(), write_lock("cases"):
        standing, claims, elsewhere = claim(lobby, player, winner, scores, is_trustee=is_trustee)
        if standing == Standing.DISPUTED:
            game = game_of(lobby)
            for one in claims:
                request = hashlib.sha256(f"claim {one.pk}".encode()).hexdigest()
                if not Note.objects.filter(request=request).exists():
                    file_complaint(
                        Actor.automatic(),
                        elsewhere or game.match or lobby,
                        Case.Category.WRONG_RESULT,
                        _in_words(one, game),
                        one.player,
                        request=request,
                        via=Note.Via.DISCORD,
                    )
    return standing


def _in_words(one: Claim, game: Game) -> str:
    """A side's number would mislead beside a scoreboard that numbers the sides the other way."""
    side = game.side_of(one.player.person_key)
    if not one.winner:
        said = "it was a draw"
    elif side is None:
        said = f"the lobby's side {one.winner} won"
    else:
        said = f"their own side {'won' if one.winner == side else 'lost'}"
    score = f", {score_line(max(one.scores), min(one.scores))}" if one.scores else ""
    return f"Reported that {said}{score}."
