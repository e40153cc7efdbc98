from typing import Any

from matchmaking.lobbies.game import Game
from matchmaking.models import Case
from matchmaking.results.claims import is_disputed, news_of, standing_claims, waiting_claim


def claims_of(game: Game) -> dict[str, Any]:
    """Returns the context of `lobbies/claims.html`, and the `seen` that the page's forms send back."""
    claims = standing_claims(game.lobby) if game.is_open else []
    return {
        "seen": news_of(game.lobby),
        "claims": [(one, game.side_of(one.player.person_key)) for one in claims],
        "waiting_claim": waiting_claim(game.lobby) if claims else None,
        "is_disputed": is_disputed(game),
        "its_case": Case.objects.filter(match_id=game.lobby.external_id).first() if claims else None,
    }
