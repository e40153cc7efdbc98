from django.utils import timezone

from elefrac_admin.db.bulk import update_rows
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.wording import counted
from ratings.core.records import Standing
from ratings.ledger.generations import ratings_lock
from ratings.ledger.snapshots import refresh_snapshots
from ratings.models import Generation, PlayerRating


def inflate_rd(progress: Progress) -> Report:
    """Refreshes what lists and charts show. No rating depends on it, so it can be repeated or missed."""
    progress("Growing RDs")
    with ratings_lock():
        live, now = Generation.live(), timezone.now()
        ratings = PlayerRating.objects.filter(generation=live).values_list(
            "pk", "listed_rd", *Standing._fields
        )
        model, grown = live.model, []
        for key, listed_rd, *standing in ratings:
            rd = model.rd_at(Standing(*standing), now)
            if rd != listed_rd:
                grown.append((rd, key))
        update_rows(PlayerRating, ["listed_rd"], grown)
        days = refresh_snapshots(live)
    return Report(
        f"Refreshed the RD of {counted(len(grown), 'player')}, and {counted(days, 'daily snapshot')}."
    )
