"""The pages that `scale.py` times, each with changing subjects, filters and orders."""

from collections.abc import Iterator
from datetime import timedelta
from random import Random

from django.utils import timezone
from scale_deliveries import ONE_PICKUP_IN

from matchmaking.core.makers import Maker
from matchmaking.core.warnings import Concern
from matchmaking.lobbies.game import State as GameState
from matchmaking.models import Lobby, Pickup, Queue, ReceivedResult
from ratings.core.records import TEAM_MODES
from ratings.models import Match, Player

ROUNDS = 20
OF_PLAYERS = ["player_name", "player_id", "rating", "rd", "matches", "provisional", "last_played"]
OF_MATCHES = ["played_at", "match_id", "mode", "winner", "gap", "win_chance"]
PLAIN = ["cases", "leads", "corrections", "jobs", "audit", "lab", "kills"]

Pages = Iterator[tuple[str, str]]


class Round:
    """One visit to each kind of page."""

    def __init__(self, number: int, players: int, matches: int) -> None:
        self.number, self.random = number, Random(number)
        self.player = Player.objects.get(pk=self.random.randint(1, players))
        self.match = Match.objects.get(pk=self.random.randint(1, matches))
        self.lobby = Lobby.objects.get(external_id=self.match.external_id)
        self.pickup = Pickup.objects.get(pk=self.random.randint(1, matches // ONE_PICKUP_IN))
        self.since = timezone.now().date() - timedelta(self.random.randint(30, 1000))
        self.days = f"since={self.since}&until={self.since + timedelta(self.random.choice([1, 7, 30]))}"
        self.mode = self.random.choice(sorted(TEAM_MODES))

    def in_every_version(self) -> Pages:
        player, match, since, days, any_of = self.player, self.match, self.since, self.days, self._any_of
        by_player, by_match = self._sort(*OF_PLAYERS), self._sort(*OF_MATCHES)
        strong, warned = f"min_rating={self.random.randint(900, 1500)}", f"warning={any_of('any', *Concern)}"
        of_players = strong, "provisional=yes", "min_matches=200", f"played_since={since}"
        of_matches = f"mode={self.mode}", days, "min_gap=250", warned, "rated=no"
        theirs = any_of(f"player_key={player.pk}", f"player={player.external_id}")
        of_inbox = "", "results/", "results/?status=refiled", f"results/?{days}", "lobbies/"
        health = any_of("", "calibration/", "favoured/", "drift/")

        yield "Overview", "/"
        yield "Players, sorted", f"/players/?{by_player}"
        yield "Players, filtered and sorted", f"/players/?{any_of(*of_players)}&{by_player}"
        yield "Players, by name", f"/players/?q={player.name[4:]}&{by_player}"
        yield "A player", player.get_absolute_url()
        yield "The keenest player", Player.objects.get(external_id="sim-000000").get_absolute_url()
        yield "Matches, sorted", f"/matches/?{by_match}"
        yield "Matches, filtered", f"/matches/?{any_of(*of_matches)}"
        yield "Matches, filtered and sorted", f"/matches/?{any_of(*of_matches)}&{by_match}"
        yield "Matches of a player", f"/matches/?{theirs}"
        yield "A match", match.get_absolute_url()
        yield "Search", f"/search/?q={any_of(player.name, match.external_id)}"
        yield "Finding a match", f"/cases/find/?name={player.external_id}&day={since}"
        yield "A case", f"/cases/{self.number}/"
        yield "Drift", f"/drift/?{any_of('', days)}"
        yield "Health", f"/health/{health}?{any_of('', days, f'mode={self.mode}')}"
        yield "Inbox", f"/inbox/{any_of(*of_inbox)}"
        yield "Missing lobbies", f"/inbox/lobbies/?state=missing&{any_of('', days, f'until={since}')}"
        yield "A lobby", self.lobby.get_absolute_url()
        yield "A result", ReceivedResult.objects.get(filed_under=match.external_id).get_absolute_url()
        yield "Tier board", f"/pickups/tiers/?page={self.random.randint(1, 3)}"
        yield "The other lists", f"/{any_of(*PLAIN)}/"

    def newer(self) -> Pages:
        """Version 0.2.0 lacks these pages or filters, or has nothing to show on them."""
        any_of, by_pickup = self._any_of, self._sort("id", "opened_at")
        health = any_of("backend/", "?maker=unknown", "favoured/?maker=staff")
        yield "Matches, by who made the sides", f"/matches/?maker={any_of(*Maker)}"
        yield "Health, by maker or backend", f"/health/{health}"
        yield "Results, accepted or unrated", f"/inbox/results/?{any_of('status=accepted', 'rated=no')}"
        yield "A game", f"/play/{self.lobby.pk}/"
        yield "Running a game", f"/play/{any_of('', 'result/', 'apart/')}"
        yield "Queues", f"/pickups/?{any_of('', by_pickup, f'queue={self.mode}', self.days)}"
        yield "Pickups in one state", f"/pickups/?state={any_of('filling', 'cleared', *GameState.values)}"
        yield "A queue", Queue.objects.get(name=self.mode).get_absolute_url()
        yield "A pickup", self.pickup.get_absolute_url()
        yield "The newer lists", f"/{any_of('servers', 'discord', 'pickups/bans', 'pickups/trustees')}/"

    def _any_of(self, *choices: str) -> str:
        return self.random.choice(choices)

    def _sort(self, *columns: str) -> str:
        return f"sort={self._any_of('', '-')}{self._any_of(*columns)}&page={self._any_of('1', '1', '2', '9')}"


def addresses() -> dict[str, list[list[tuple[str, str]]]]:
    """There is one round more than are timed, because the first loads the templates."""
    players, matches = Player.objects.count(), Match.objects.count()
    rounds = [Round(number, players, matches) for number in range(1, ROUNDS + 2)]
    download = ("Players, as CSV", "/players/?export=csv")
    return {
        "in_every_version": [*(list(one.in_every_version()) for one in rounds), [download]],
        "newer": [list(one.newer()) for one in rounds],
    }
