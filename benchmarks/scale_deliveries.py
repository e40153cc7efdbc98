"""Lobbies and results for the pages of `scale.py`, which would take hours to send through the API."""

from more_itertools import chunked

from elefrac_admin.db.bulk import insert_rows, refresh_statistics
from matchmaking.models import Lobby, ReceivedResult
from ratings.models import Match

ONE_LOST_IN = 200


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
