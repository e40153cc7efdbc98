from collections.abc import Sequence

from ratings.core.reports import PlayerReport
from ratings.services.catching_up import take_in
from ratings.services.generations import ratings_lock
from ratings.services.player_news import PlayerCounts, PlayerNews


def report_players(reports: Sequence[PlayerReport]) -> PlayerCounts:
    """For a game server, which cannot wait for a replay."""
    with ratings_lock():
        news = PlayerNews(reports, live=True)
        take_in(news.store(), "Levels changed where a rating started")
    return news.counts
