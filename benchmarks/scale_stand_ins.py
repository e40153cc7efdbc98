"""What the pages of `scale.py` read beside an imported history, made quickly and at its real size."""

from collections.abc import Iterator
from datetime import timedelta
from random import Random

from django.utils import timezone
from more_itertools import chunked

from elefrac_admin.db.bulk import insert_rows, refresh_statistics
from matchmaking.core.health.cells import cells_of
from matchmaking.core.health.fairness import Groups
from matchmaking.models import Analysis, DriftCell, HealthCell, Lobby, ReceivedResult
from matchmaking.services.health.analysis import store_cells
from ratings.core.drift_sources import Source
from ratings.core.records import TEAM_MODES, Appearance, MatchRecord
from ratings.core.replay import Replay
from ratings.core.rules import PUBLISHED
from ratings.core.seeding import Origins
from ratings.models import Match

DAYS, MATCHES_A_DAY, PLAYERS, CLASSES, ONE_LOST_IN = 1100, 910, 500, 10, 200
FIRST_DAY = (timezone.now() - timedelta(DAYS)).replace(hour=0)
MODES = sorted(map(str, TEAM_MODES))


def one_day(random: Random) -> Iterator[MatchRecord]:
    for key in range(MATCHES_A_DAY):
        party = random.randrange(5)
        humans = tuple(
            Appearance(
                player, 1 + seat // 5, 1 if seat < party else None, player_class=f"c{player % CLASSES}"
            )
            for seat, player in enumerate(random.sample(range(PLAYERS), 10))
        )
        totals = [sum(human.player for human in side) for side in (humans[:5], humans[5:])]
        winner = 1 if totals[0] + random.gauss(0, PLAYERS) > totals[1] else 2
        yield MatchRecord(
            key, str(key), FIRST_DAY + timedelta(minutes=key), random.choice(MODES), winner, humans
        )


def add_analysis() -> None:
    """The Health pages read only sums by day, so one day is analysed, and its sums stand for every day."""
    random = Random(1)
    outcomes = map(Replay(PUBLISHED, Origins(PUBLISHED, {})).play, one_day(random))
    cells = list(cells_of(outcomes, Groups(PUBLISHED.provisional_matches), {}, {}))
    days = [FIRST_DAY.date() + timedelta(days=number) for number in range(DAYS)]
    flows = {(day, mode): {s: random.gauss(0, 900) for s in Source} for day in days for mode in ("", *MODES)}
    analysis = Analysis.objects.create(
        ignores_cutover=False,
        basis=[],
        rule_set="published",
        started_at=FIRST_DAY,
        matches=DAYS * MATCHES_A_DAY,
    )
    store_cells(analysis, [cell._replace(day=day) for day in days for cell in cells], flows)
    refresh_statistics(HealthCell, DriftCell)


def add_deliveries() -> None:
    """As if a server had sent every match: a lobby, without its parties, and a result, without its body."""
    matches = Match.objects.order_by("pk").values_list("external_id", "played_at", "mode", "fingerprint")
    of_lobby = ("external_id", "formed_at", "mode", "unbalanced_because", "written_off")
    of_result = ("claimed_id", "filed_under", "received_at", "played_at", "mode", "fingerprint")
    alike = {
        "body": "",
        "record": {},
        "status": "accepted",
        "hold": "",
        "was_stored": False,
        "by_hand": False,
    }
    for part in chunked(matches.iterator(), 50_000):
        lobbies = [(name, at, mode, "Simulated", False) for name, at, mode, _ in part]
        lost = [(f"lost-{name}", *rest) for name, *rest in lobbies[::ONE_LOST_IN]]
        insert_rows(Lobby, of_lobby, lobbies + lost)
        results = [(name, name, at, at, mode, mark, *alike.values()) for name, at, mode, mark in part]
        insert_rows(ReceivedResult, (*of_result, *alike), results)
    refresh_statistics(Lobby, ReceivedResult)
