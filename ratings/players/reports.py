"""What a game server may do to accounts. It cannot wait for a replay."""

from collections.abc import Sequence

from ratings.core.reports import PlayerReport
from ratings.ledger.changes import Touched
from ratings.ledger.generations import ratings_lock
from ratings.ledger.updating import rate_if_latest
from ratings.players.accounts import ensure_players
from ratings.players.news import PlayerCounts, PlayerNews


def report_players(reports: Sequence[PlayerReport]) -> PlayerCounts:
    with ratings_lock():
        news = PlayerNews(reports, live=True)
        rate_if_latest(news.store(), "Levels changed where a rating started")
    return news.counts


def open_accounts(player_ids: Sequence[str]) -> dict[str, int]:
    """The account of each id, which is made and given a starting rating if it is new. Hold `ratings_lock`."""
    touched = Touched()
    keys = ensure_players(player_ids, touched)
    if touched.players:
        rate_if_latest(touched, "New players arrived")
    return keys
