"""When figures that a job has worked out are due to be worked out again."""

from datetime import timedelta

from elefrac_admin.clock import the_last
from elefrac_admin.jobs.models import Job
from ratings.ledger.snapshots import tallies
from ratings.models import Generation

# A trickle of results refreshes the figures this often; an import or a switch does so at once.
REFRESH_EVERY = timedelta(minutes=30)
BIG_CHANGE = 0.1


def count_rated() -> int:
    return sum(matches for _, _, unrated, matches in tallies(Generation.live()) if not unrated)


def has_failed_lately(kind: str) -> bool:
    """A job that fails is not asked for again at once."""
    lately = the_last(REFRESH_EVERY)
    return Job.objects.filter(kind=kind, status=Job.Status.FAILED, finished_at__range=lately).exists()
