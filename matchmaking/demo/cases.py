"""Simulated complaints and leads, so that the demo's moderators have work."""

from datetime import timedelta

from django.utils import timezone

from elefrac_admin.audit.services import Actor
from elefrac_admin.jobs.reporting import unobserved
from matchmaking.cases.handling import file_complaint
from matchmaking.core.warnings import Concern
from matchmaking.leads.handling import refresh_leads
from matchmaking.models import Case
from ratings.models import Match, Player

COMPLAINTS = [
    (
        Concern.PARTY_SHAPES,
        Case.Category.UNFAIR_TEAMS,
        "That lobby was rigged. We were solos against a party.",
    ),
    (Concern.LEAVER, Case.Category.LEAVING, "Someone quit half-way. That should not count."),
    (Concern.UNEVEN, Case.Category.UNFAIR_TEAMS, "Why did one side have more players?"),
]


def add_disputes() -> None:
    for days_old, (concern, category, text) in zip((3, 2, 1), COMPLAINTS, strict=True):
        opened_at = timezone.now() - timedelta(days=days_old)
        played = Match.objects.filter(
            played_at__lt=opened_at, winner__gt=0, matchwarning_rows__concern=concern
        )
        for match in played.exclude(external_id__in=Case.objects.values("match_id")).order_by("-played_at"):
            if loser := _wronged_in(match, concern):
                case = file_complaint(Actor.on_command_line(), match, category, f"(Simulated) {text}", loser)
                Case.objects.filter(pk=case.pk).update(opened_at=opened_at)
                case.notes.update(at=opened_at)
                break
    refresh_leads(unobserved)


def _wronged_in(match: Match, concern: Concern) -> Player | None:
    """Gives a loser who stayed, if the losers really have that to complain of."""
    lines = list(match.participants.exclude(player=None).order_by("pk"))
    winners, losers = (
        [line for line in lines if (line.team == match.winner) == won] for won in (True, False)
    )
    is_true = {
        Concern.PARTY_SHAPES: any(line.party for line in winners) and not any(line.party for line in losers),
        Concern.LEAVER: any(line.left for line in losers),
        Concern.UNEVEN: len(losers) < len(winners),
    }
    return next((line.player for line in losers if not line.left), None) if is_true[concern] else None
