from collections.abc import Collection
from typing import Any

from django.core import checks
from django.db.models import Q
from django.dispatch import receiver
from django.urls import reverse

from elefrac_admin.backups.signals import cleaning_backup, restoring
from elefrac_admin.checks import checking_site
from matchmaking.models import Case
from matchmaking.services.erasure.erasing import erase_identity
from matchmaking.services.erasure.mentions import find_mentions
from matchmaking.services.erasure.restoring import carry_erasures_into
from matchmaking.services.lobbies.warnings import store_warnings
from matchmaking.services.reviews.answers import open_leads
from matchmaking.services.servers.api_keys import carry_revocations_into
from matchmaking.services.servers.webhook import current_trouble
from ratings.core.batches import RatedBatch
from ratings.models import Correction, Generation, Player
from ratings.signals import (
    erasing,
    history_changed,
    previewing_erasure,
    showing_player,
)


@receiver(history_changed)
def warn_about_lobbies(generation: Generation, rated: RatedBatch, **kwargs: Any) -> None:
    store_warnings(generation, rated)


@receiver(previewing_erasure)
def list_mentions(correction: Correction, may_take_long: bool, **kwargs: Any) -> list[str]:
    return find_mentions(correction, may_take_long=may_take_long)


@receiver(erasing)
def erase_everywhere(correction: Correction, spared: Collection[str] | None, **kwargs: Any) -> None:
    erase_identity(correction, spared)


@receiver(showing_player)
def point_out_leads_and_cases(player: Player, **kwargs: Any) -> list[tuple[str, str]]:
    found = [
        (f"{lead.get_kind_display()}? {lead.evidence}", reverse("leads:list"))
        for lead in open_leads([player.pk])
    ]
    accused = Q(match_id="", players__in=[player, *player.aliases.all()]) | Q(notes__about=player)
    cases = Case.objects.filter(accused, status=Case.Status.OPEN).distinct().order_by("pk")
    return found + [(f"{case} is open about them.", case.get_absolute_url()) for case in cases[:3]]


@receiver(checking_site)
def check_the_webhook(**kwargs: Any) -> list[checks.CheckMessage]:
    trouble = current_trouble()
    return [checks.Error(trouble.text, hint=trouble.remedy, id="matchmaking.E001")] if trouble else []


@receiver(cleaning_backup)
def keep_erased_people_out(backup: str, **kwargs: Any) -> list[str]:
    return carry_erasures_into(backup)


@receiver(restoring)
def keep_revoked_keys_out(backup: str, **kwargs: Any) -> list[str]:
    return carry_revocations_into(backup)
