"""The simulated server's mistakes, sent through the real intake so that the demo's inbox has work in it."""

from collections.abc import Sequence
from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from matchmaking.models import ApiKey, ReceivedResult
from matchmaking.results.intake import receive_result
from matchmaking.results.reading import Reading
from ratings.core.reports import MatchReport


def misdeliver(server: ApiKey, delivered: Sequence[MatchReport], troubled: Sequence[MatchReport]) -> None:
    """Two go under a stale id, one with a wrong clock too; one is contradicted; one never comes."""
    stale_id, wrong_clock, restated, _ = troubled
    first, *others = restated.lines
    for report in (
        stale_id._replace(match_id=delivered[-1].match_id),
        wrong_clock._replace(
            match_id=delivered[-2].match_id, played_at=wrong_clock.played_at - timedelta(hours=3)
        ),
        restated,
        restated._replace(lines=(first._replace(exiles=(first.exiles or 0) + 3), *others)),
    ):
        receive_result(server, Reading(report), "")
    ReceivedResult.objects.update(received_at=F("played_at"))
    ApiKey.objects.filter(pk=server.pk).update(last_used_at=timezone.now())
