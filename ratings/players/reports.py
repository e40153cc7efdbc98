"""What a game server may do to accounts. It cannot wait for a replay."""

from collections.abc import Sequence

from elefrac_admin.audit.services import audit_calls
from ratings.core.reports import PlayerReport
from ratings.ledger.changes import Touched
from ratings.ledger.generations import ratings_lock
from ratings.ledger.updating import rate_if_latest
from ratings.models import Player
from ratings.players.accounts import ensure_players
from ratings.players.news import PlayerCounts, PlayerNews


def report_players(reports: Sequence[PlayerReport], by: str = "a sign-up") -> PlayerCounts:
    """A tier steers drafts, and a Discord id says who may speak for a player, so both are audited."""
    watched = [report.player_id for report in reports if report.tier or report.discord_id]
    with ratings_lock():
        before, news = _accounts(watched), PlayerNews(reports, live=True)
        rate_if_latest(news.store(), "Levels changed where a rating started")
        changes = [(before.get(key, Player()), now) for key, now in _accounts(watched).items()]
        tiers = {
            now: f"{then.tier or 'None'} to {now.tier}, by {by}"
            for then, now in changes
            if then.tier != now.tier
        }
        audit_calls("Set a tier", tiers)
        relinked = [now for then, now in changes if now.discord_id not in (then.discord_id, now.external_id)]
        audit_calls("Set a Discord id", dict.fromkeys(relinked, f"By {by}"))
    return news.counts


def _accounts(player_ids: Sequence[str]) -> dict[int, Player]:
    return Player.objects.filter(external_id__among=player_ids).in_bulk() if player_ids else {}


def open_accounts(player_ids: Sequence[str]) -> dict[str, int]:
    """The account of each id, which is made and given a starting rating if it is new. Hold `ratings_lock`."""
    touched = Touched()
    keys = ensure_players(player_ids, touched)
    if touched.players:
        rate_if_latest(touched, "New players arrived")
    return keys
