from ratings.core.reports import MatchFacts
from ratings.ledger.changes import Touched, mark_stale
from ratings.matches.storing import MatchWriter
from ratings.models import Match


def replace_match(report):
    """Changes a stored match, and leaves its replay waiting."""
    touched = Touched()
    MatchWriter(touched).replace({Match.objects.get(external_id=report.match_id): MatchFacts.of(report)})
    mark_stale(touched)
