"""Times the pages for `scale.py`, through Django's test client, each with changing subjects."""

import time
from collections.abc import Iterator
from datetime import timedelta
from random import Random
from statistics import median, quantiles
from typing import Any

from django.db import connection, reset_queries
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from scale_deliveries import ONE_PICKUP_IN

from elefrac_admin.audit.services import Actor
from elefrac_admin.staff.models import User
from elefrac_admin.staff.roles import Role
from matchmaking.cases.handling import open_case
from matchmaking.core.makers import Maker
from matchmaking.core.warnings import Concern
from matchmaking.lobbies.game import State as GameState
from matchmaking.models import Case, Lobby, Pickup, Queue, ReceivedResult
from ratings.core.records import TEAM_MODES
from ratings.models import Match, Player

ROUNDS, TARGET_MS = 20, 200
PLAIN = [
    "cases",
    "leads",
    "corrections",
    "jobs",
    "audit",
    "lab",
    "kills",
    "servers",
    "discord",
    "pickups/bans",
    "pickups/trustees",
]


def addresses(random: Random, players: int, matches: int) -> Iterator[tuple[str, str]]:
    def sort(*columns: str) -> str:
        return f"sort={random.choice(['', '-'])}{random.choice(columns)}&page={random.choice([1, 1, 2, 9])}"

    player, match = (
        Player.objects.get(pk=random.randint(1, players)),
        Match.objects.get(pk=random.randint(1, matches)),
    )
    since = timezone.now().date() - timedelta(random.randint(30, 1000))
    days, mode = (
        f"since={since}&until={since + timedelta(random.choice([1, 7, 30]))}",
        random.choice(sorted(TEAM_MODES)),
    )
    by_player = sort("player_name", "player_id", "rating", "rd", "matches", "provisional", "last_played")
    by_match = sort("played_at", "match_id", "mode", "winner", "gap", "win_chance")
    of_players = [
        f"min_rating={random.randint(900, 1500)}",
        "provisional=yes",
        "min_matches=200",
        f"played_since={since}",
    ]
    of_matches = [
        f"mode={mode}",
        days,
        "min_gap=250",
        f"warning={random.choice(['any', *Concern])}",
        "rated=no",
    ]
    case = Case.objects.filter(match_id=match.external_id).first() or open_case(
        Actor.automatic(), "other", [], match
    )

    yield "Overview", "/"
    yield "Players, sorted", f"/players/?{by_player}"
    yield "Players, filtered and sorted", f"/players/?{random.choice(of_players)}&{by_player}"
    yield "Players, by name", f"/players/?q={player.name[4:]}&{by_player}"
    yield "A player", player.get_absolute_url()
    yield "The keenest player", Player.objects.get(external_id="sim-000000").get_absolute_url()
    yield "Matches, sorted", f"/matches/?{by_match}"
    yield "Matches, filtered", f"/matches/?{random.choice(of_matches)}"
    yield "Matches, filtered and sorted", f"/matches/?{random.choice(of_matches)}&{by_match}"
    yield (
        "Matches of a player",
        f"/matches/?{random.choice([f'player_key={player.pk}', f'player={player.external_id}'])}",
    )
    yield "Matches, by who made the sides", f"/matches/?maker={random.choice(list(Maker))}"
    yield "A match", match.get_absolute_url()
    yield "Search", f"/search/?q={random.choice([player.name, match.external_id])}"
    yield "Finding a match", f"/cases/find/?name={player.external_id}&day={since}"
    yield "A case", case.get_absolute_url()
    yield "Drift", f"/drift/?{random.choice(['', days])}"
    health = random.choice(["", "calibration/", "favoured/", "drift/", "backend/"])
    yield "Health", f"/health/{health}?{random.choice(['', days, f'mode={mode}', 'maker=unknown'])}"
    of_inbox = [
        "",
        "results/",
        "results/?status=refiled",
        "results/?status=accepted",
        "results/?rated=no",
        f"results/?{days}",
        "lobbies/",
        "lobbies/?state=missing",
        f"lobbies/?state=missing&{days}",
    ]
    yield "Inbox", f"/inbox/{random.choice(of_inbox)}"
    yield "Missing lobbies", f"/inbox/lobbies/?state=missing&{random.choice(['', days, f'until={since}'])}"
    lobby = Lobby.objects.get(external_id=match.external_id)
    yield "A lobby", lobby.get_absolute_url()
    yield "A result", ReceivedResult.objects.get(filed_under=match.external_id).get_absolute_url()
    yield "A game", f"/play/{lobby.pk}/"
    yield "Running a game", f"/play/{random.choice(['', 'result/', 'apart/'])}"
    yield "Queues", f"/pickups/?{random.choice(['', sort('id', 'opened_at'), f'queue={mode}', days])}"
    yield (
        "Pickups in one state",
        f"/pickups/?state={random.choice(['filling', 'cleared', *GameState.values])}",
    )
    yield "A queue", Queue.objects.get(name=mode).get_absolute_url()
    yield "A pickup", Pickup.objects.get(pk=random.randint(1, matches // ONE_PICKUP_IN)).get_absolute_url()
    yield "Tier board", f"/pickups/tiers/?page={random.randint(1, 3)}"
    yield "The other lists", f"/{random.choice(PLAIN)}/"


def time_pages() -> dict[str, str]:
    user, _ = User.objects.get_or_create(username="benchmark")
    user.assign_role(Role.ADMIN)
    user.save()
    client, random, sizes = (
        Client(SERVER_NAME="localhost"),
        Random(1),
        (Player.objects.count(), Match.objects.count()),
    )
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    visits: dict[str, list[tuple[float, int, str]]] = {}
    for _ in range(1 + ROUNDS):
        for page, address in addresses(random, *sizes):
            reset_queries()  # a full log would count none
            with CaptureQueriesContext(connection) as queries:
                start = time.perf_counter()
                if (status := client.get(address).status_code) != 200:
                    raise RuntimeError(f"{address} answered {status}.")
                visits.setdefault(page, []).append(
                    (1000 * (time.perf_counter() - start), len(queries), address)
                )
    timed = {page: own[1:] for page, own in visits.items()}  # the first round loads templates
    timed["All pages"] = [visit for own in timed.values() for visit in own]
    start = time.perf_counter()
    download: Any = client.get("/players/?export=csv")
    exported = f"{sum(1 for _ in download.streaming_content):,} rows in {time.perf_counter() - start:.1f} s"
    return {page: _figures(own) for page, own in timed.items()} | {"Players CSV": exported}


def _figures(visits: list[tuple[float, int, str]]) -> str:
    times, queries, _ = zip(*visits, strict=True)
    within = sum(ms < TARGET_MS for ms in times) / len(times)
    return (
        f"median {median(times):.0f} ms, 95% under {quantiles(times, n=20)[-1]:.0f} ms, "
        f"{within:.0%} on target, {min(queries)} to {max(queries)} queries; slowest {max(visits)[2]}"
    )
