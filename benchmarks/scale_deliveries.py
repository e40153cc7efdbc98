"""Lobbies and results for the pages of `scale.py`, which would take a day to send through the API."""

import json
from collections import defaultdict

from django.db import transaction
from more_itertools import chunked

from elefrac_admin.db.bulk import refresh_statistics
from matchmaking.lobbies.storage import NewLobby, store_lobbies
from matchmaking.models import Lobby, Party, ReceivedResult
from ratings.core.reports import MatchReport
from ratings.matches.storing import as_reported
from ratings.models import Generation, Match, Player

ONE_LOST_IN = 200


def add_deliveries() -> None:
    """As if a server had sent every match: a lobby with its parties, and a result with its body.

    The file chose the sides, so no lobby has a decision record.
    """
    keys, rule_set = dict(Player.objects.values_list("external_id", "pk")), Generation.live().rule_set
    for some in chunked(list(Match.objects.order_by("pk").values_list("pk", flat=True)), 2000):
        reports = as_reported(Match.objects.filter(pk__among=some).order_by("pk"))
        lost = [report._replace(match_id=f"lost-{report.match_id}") for report in reports[::ONE_LOST_IN]]
        with transaction.atomic():
            store_lobbies([_lobby_of(report, keys) for report in reports + lost], rule_set)
            ReceivedResult.objects.bulk_create(map(_result_of, reports))
    refresh_statistics(Lobby, Party, Party.members.through, ReceivedResult)


def _lobby_of(report: MatchReport, keys: dict[str, int]) -> NewLobby:
    parties = defaultdict(list)
    for line in report.lines:
        parties[line.party_id or line.player_id].append(keys[line.player_id])
    lobby = Lobby(external_id=report.match_id, formed_at=report.played_at, mode=report.mode)
    side_1 = {keys[line.player_id] for line in report.lines if line.team == 1}
    return NewLobby(lobby, list(parties.values()), None, side_1)


def _result_of(report: MatchReport) -> ReceivedResult:
    result = ReceivedResult.of(
        report,
        received_at=report.played_at,
        status=ReceivedResult.Status.ACCEPTED,
        filed_under=report.match_id,
    )
    result.body = json.dumps(result.sent)
    return result
