"""Which modes a site plays, so that menus offer those first."""

from collections import Counter

from elefrac_admin.request_cache import once_a_request
from ratings.models import Match, added_modes, hidden_modes, team_mode_choices

MATCHES_COUNTED = 1000


@once_a_request
def team_modes_by_use() -> list[tuple[str, str]]:
    """Of modes that nobody has played lately, those that the site has added come first."""
    played = Counter(Match.objects.order_by("-played_at").values_list("mode", flat=True)[:MATCHES_COUNTED])
    added = added_modes()
    return sorted(team_mode_choices(), key=lambda choice: (-played[choice[0]], choice[0] not in added))


def usual_mode() -> str:
    return next(key for key, _ in team_modes_by_use() if key not in hidden_modes())
