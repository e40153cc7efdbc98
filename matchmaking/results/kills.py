"""The kill feed of a result that was not filed when it came."""

from matchmaking.models import ReceivedResult
from matchmaking.results.reading import read_result
from ratings.kills.reports import store_kills
from ratings.ledger.changes import Touched
from ratings.models import KillFeed


def take_kills_of(result: ReceivedResult, touched: Touched) -> None:
    """Reads kills from the stored body, unless the match has a feed by now. Hold `ratings_lock`."""
    if not (result.body and result.filed_under):
        return
    kills = read_result(result.sent, result.received_at).kills
    if kills and not KillFeed.objects.filter(match__external_id=result.filed_under).exists():
        store_kills(result.report, result.filed_under, kills, touched)
