"""What a lobby asks of its split besides being close: pairs to keep apart, and fresh teammates."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime

from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.db.locks import write_lock
from elefrac_admin.db.prepared import prepared
from elefrac_admin.errors import Refusal
from matchmaking.core.preferences import RECENT_GAMES, Pair, Wishes, count_teammates
from matchmaking.core.rules import BalanceRules
from matchmaking.lobbies.storage import MEMBER
from matchmaking.models import KeptApart, Lobby, Party
from ratings.models import Match, Participant, Player
from ratings.players.identities import people_of

# Recent teammates are looked for among this many of the site's latest matches, and as many lobbies.
GAMES_SEARCHED = 200


def wishes_of(lobby: Lobby, players: Collection[int], balance: BalanceRules) -> Wishes:
    teammates = count_teammates(_recent_sides(lobby, players)) if balance.variety_within else {}
    return Wishes(pairs_among(lobby, players), teammates)


def pairs_among(lobby: Lobby, players: Collection[int]) -> list[Pair]:
    """Gives the pairs of these players whom moderators or the lobby's server keep apart."""
    people = people_of([player for pair in lobby.keep_apart for player in pair]) if lobby.keep_apart else {}
    pairs = [*kept_apart(), *((people[first], people[second]) for first, second in lobby.keep_apart)]
    present = {(min(pair), max(pair)) for pair in pairs if pair[0] in players and pair[1] in players}
    return sorted(pair for pair in present if pair[0] != pair[1])


@prepared
def kept_apart() -> QuerySet[KeptApart, Pair]:
    first, second = Coalesce("first__merged_into", "first"), Coalesce("second__merged_into", "second")
    return KeptApart.objects.values_list(first, second)


def keep_apart(actor: Actor, one: Player, other: Player) -> None:
    first, second = sorted((one.person_key, other.person_key))
    if first == second:
        raise Refusal("Name two different players.")
    with write_lock("pairs"):
        if KeptApart.objects.get_or_create(first_id=first, second_id=second)[1]:
            for player in (one, other):
                audit(actor, "Kept a player apart from another", player)


def stop_keeping_apart(actor: Actor, key: int) -> None:
    with write_lock("pairs"):
        for pair in KeptApart.objects.filter(pk=key):
            pair.delete()
            for player in (pair.first, pair.second):
                audit(actor, "Stopped keeping a player apart", player)


def _recent_sides(lobby: Lobby, players: Collection[int]) -> list[list[int]]:
    """A lobby counts until its result comes, because the next game is often formed before that."""
    matches = Match.objects.filter(played_at__lte=lobby.formed_at, voided=False).order_by("-played_at")
    lobbies = Lobby.objects.filter(formed_at__lte=lobby.formed_at, cancelled=False).order_by("-formed_at")
    match_keys = list(matches.values_list("pk", flat=True)[:GAMES_SEARCHED])
    lobby_keys = list(lobbies.values_list("pk", flat=True)[:GAMES_SEARCHED])
    lines = Participant.objects.filter(match__among=match_keys)
    parties = Party.objects.filter(lobby__among=lobby_keys).order_by()
    games: dict[str, tuple[datetime, dict[int, list[int]]]] = {}
    for rows in (
        parties.values_list("lobby__external_id", "lobby__formed_at", "team", MEMBER),
        lines.values_list("match__external_id", "match__played_at", "team", "player"),
    ):
        found: dict[str, tuple[datetime, dict[int, list[int]]]] = {}
        for match_id, at, team, player in rows:
            if team and player in players and match_id != lobby.external_id:
                found.setdefault(match_id, (at, defaultdict(list)))[1][team].append(player)
        games |= found
    shared = [game for game in games.values() if any(len(side) > 1 for side in game[1].values())]
    latest = sorted(shared, key=lambda game: game[0])[-RECENT_GAMES:]
    return [side for _, sides in latest for side in sides.values()]
