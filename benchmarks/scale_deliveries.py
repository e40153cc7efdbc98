"""Lobbies, pickups and results for the pages of `scale.py`. Through the API, they would take a day."""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, product

from django.db import transaction
from django.utils import timezone
from more_itertools import chunked

from elefrac_admin.audit.services import Actor
from elefrac_admin.db.bulk import refresh_statistics
from matchmaking.core.decisions import RUNNERS_UP, record_choice
from matchmaking.core.parties import Member, Split
from matchmaking.lobbies.forming import rated_groups
from matchmaking.lobbies.storage import NewLobby, store_lobbies
from matchmaking.models import BalanceDecision, Lobby, Party, Pickup, Queue, ReceivedResult
from matchmaking.queues import signing_up
from matchmaking.queues.editing import add_queue
from ratings.core.records import SIDES, TEAM_MODES
from ratings.core.reports import MatchReport
from ratings.matches.storing import as_reported
from ratings.models import Generation, Match, Player

ONE_LOST_IN, ONE_PICKUP_IN, SIGNED_UP = 200, 2, 9


def add_deliveries() -> None:
    """As if a server had sent every match: a lobby with its parties and decision, and a result with its body.

    Every second lobby comes from its mode's queue.
    """
    live, members = Generation.live(), _members()
    queues = {mode: add_queue(Actor.automatic(), mode, mode=mode, side_size=5) for mode in sorted(TEAM_MODES)}
    for some in chunked(list(Match.objects.order_by("pk").values_list("pk", flat=True)), 2000):
        reports = as_reported(Match.objects.filter(pk__among=some).order_by("pk"))
        lost = [report._replace(match_id=f"lost-{report.match_id}") for report in reports[::ONE_LOST_IN]]
        lobbies = [_lobby_of(report, members, live) for report in reports + lost]
        with transaction.atomic():
            store_lobbies(lobbies, live.rule_set)
            queued = (new.lobby for new in lobbies[::ONE_PICKUP_IN])
            Pickup.objects.bulk_create(_pickup_of(lobby, queues[lobby.mode]) for lobby in queued)
            ReceivedResult.objects.bulk_create(map(_result_of, reports))
    for queue, player in product(queues.values(), Player.objects.order_by("pk")[:SIGNED_UP]):
        signing_up.add(queue, player)
    refresh_statistics(Lobby, Party, Party.members.through, BalanceDecision, Pickup, ReceivedResult)


def _members() -> dict[str, Member]:
    """Gives each player as the balancer sees them today."""
    keys = dict(Player.objects.values_list("external_id", "pk"))
    (everyone,) = rated_groups(Generation.live(), min(TEAM_MODES), [list(keys.values())], timezone.now())
    return dict(zip(keys, everyone, strict=True))


def _lobby_of(report: MatchReport, members: dict[str, Member], live: Generation) -> NewLobby:
    """The file chose the sides. So the record has them as its choice, and swaps of two as its runners-up."""
    sides: dict[int | None, dict[str, list[Member]]] = {team: defaultdict(list) for team in SIDES}
    for line in report.lines:
        sides[line.team][line.party_id or line.player_id].append(members[line.player_id])
    played = Split(*(tuple(map(tuple, parties.values())) for parties in sides.values()))
    ranked = [played, *islice(_swaps_of(played), RUNNERS_UP)]
    decision = record_choice(played.parties, ranked, live.rules)
    lobby = Lobby(external_id=report.match_id, formed_at=report.played_at, mode=report.mode)
    return NewLobby(lobby, [[member.player for member in party] for party in played.parties], decision)


def _swaps_of(split: Split) -> Iterator[Split]:
    for (i, ours), (j, theirs) in product(enumerate(split.side_1), enumerate(split.side_2)):
        if len(ours) == len(theirs):
            side_1, side_2 = list(split.side_1), list(split.side_2)
            side_1[i], side_2[j] = theirs, ours
            yield Split(tuple(side_1), tuple(side_2))


def _pickup_of(lobby: Lobby, queue: Queue) -> Pickup:
    settings = {"mode": queue.mode, "side_size": queue.side_size, "split": queue.split}
    return Pickup(queue=queue, lobby=lobby, state=Pickup.State.ROLLED, opened_at=lobby.formed_at, **settings)


def _result_of(report: MatchReport) -> ReceivedResult:
    result = ReceivedResult.of(
        report,
        received_at=report.played_at,
        status=ReceivedResult.Status.ACCEPTED,
        filed_under=report.match_id,
    )
    result.body = json.dumps(result.sent)
    return result
