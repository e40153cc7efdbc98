"""The steps that get a new site going."""

from typing import NamedTuple

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.db.locks import write_lock
from elefrac_admin.models import Site, current_site
from elefrac_admin.staff.models import User
from matchmaking.models import ApiKey, DiscordApp
from ratings.models import CarriedRating, Match


class Checklist(NamedTuple):
    has_settings: bool
    has_history: bool
    has_server: bool
    has_colleagues: bool


def open_checklist() -> Checklist | None:
    """There is none once every step is done, or an admin has dismissed it."""
    site = current_site()
    if site.checklist_is_dismissed:
        return None
    steps = Checklist(
        has_settings=site.pk is not None,
        has_history=Match.objects.exists() or CarriedRating.objects.in_force().exists(),
        has_server=ApiKey.objects.exists() or DiscordApp.objects.exists(),
        has_colleagues=User.objects.count() > 1,
    )
    return None if all(steps) else steps


def dismiss_checklist(actor: Actor) -> None:
    with write_lock("site"):
        site = Site.objects.first() or Site()
        if not site.checklist_is_dismissed:
            site.checklist_is_dismissed = True
            site.save()
            audit(actor, "Dismissed the checklist")
