"""The commands about players and their past games."""

from datetime import datetime

from django.utils import timezone

from elefrac_admin.audit.services import Actor
from elefrac_admin.errors import NotFound, Refusal
from elefrac_admin.names import storable_prose
from elefrac_admin.wording import counted
from matchmaking.cases.handling import file_complaint
from matchmaking.discord.asking import Asker, player_with
from matchmaking.discord.rest import is_id
from matchmaking.discord.words import Message, label
from matchmaking.lobbies.booking import games_holding
from matchmaking.lobbies.game import lobbies_without_result
from matchmaking.models import Case, Claim, Lobby, Note
from ratings.models import Match, Player
from ratings.players.records import latest_matches, most_wins, total_record

GAMES_OFFERED, TOP_SHOWN = 5, 10
PERIODS = {"month": "this month", "year": "this year", "ever": "ever"}
# With more matches than this, counting wins could take longer than Discord waits.
MATCHES_COUNTED_AT_ONCE = 2000


def stats(asker: Asker, player: str = "") -> Message:
    person = (player_with(player) if is_id(player) else None) if player else asker.known_player
    if person is None:
        return Message("No game is on record for that player.")
    record = total_record(person)
    results = f"{counted(record.wins, 'win')}, {counted(record.losses, 'loss', 'losses')}"
    results += f" and {counted(record.draws, 'draw')}"
    return Message(f"**{label(person)}**: {counted(record.played, 'game')}, with {results}.")


def top(asker: Asker, period: str = "month") -> Message:
    leaders = most_wins(_start_of(period), TOP_SHOWN)
    lines = [f"**{label(player)}**: {counted(wins, 'win')}" for player, wins in leaders]
    return Message(
        "\n".join([f"The most wins {PERIODS.get(period, 'ever')}:", *(lines or ["Nobody has won yet."])])
    )


def is_top_slow(period: str = "month") -> bool:
    since = _start_of(period)
    matches = Match.objects.filter(played_at__gte=since) if since else Match.objects.all()
    return matches[MATCHES_COUNTED_AT_ONCE:].exists()


def complain(asker: Asker, category: str = "", text: str = "", game: str = "") -> Message:
    games = last_games(asker.known_player)
    if not games:
        raise NotFound("You have no finished game to complain about.")
    chosen = games.get(game) if game else next(iter(games.values()))
    if chosen is None:
        raise NotFound("Pick the game from the list, which has your last five.")
    if category not in Case.Category.values or not storable_prose(text):
        raise Refusal("Pick a kind of complaint, and say what happened.")
    file_complaint(
        Actor.automatic(), chosen, category, storable_prose(text), asker.player, via=Note.Via.DISCORD
    )
    return Message("The moderators have your complaint. Their answer will come as a direct message.")


def last_games(player: Player | None) -> dict[str, Match | Lobby]:
    """Gives them by the value that a menu sends, the latest first. A reported game may have no match yet."""
    if player is None:
        return {}
    games: dict[str, Match | Lobby] = {f"match {m.pk}": m for m in latest_matches(player, GAMES_OFFERED)}
    reported = lobbies_without_result().filter(pk__in=Claim.objects.values("lobby"), cancelled=False)
    if lobby := games_holding([player.pk], reported).get(player.pk):
        games[f"lobby {lobby.pk}"] = lobby
    return dict(sorted(games.items(), key=lambda item: when(item[1]), reverse=True)[:GAMES_OFFERED])


def when(game: Match | Lobby) -> datetime:
    return game.played_at if isinstance(game, Match) else game.formed_at


def _start_of(period: str) -> datetime | None:
    month = timezone.now().replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    return {"month": month, "year": month.replace(month=1)}.get(period)
