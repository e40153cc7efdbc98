from collections.abc import Iterable
from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver

from elefrac_admin.jobs.tasks import sweeping
from elefrac_admin.jobs.ticks import ticking
from matchmaking.discord import answering, posting
from matchmaking.models import Claim, LobbyChange, Note
from ratings.ledger.signals import matches_changed


@receiver(ticking)
def keep_discord_up_to_date(**kwargs: Any) -> None:
    posting.post_what_is_due()
    answering.note_last_interaction()


@receiver(sweeping)
def forget_old_interactions(**kwargs: Any) -> None:
    answering.forget_old_interactions()


@receiver(post_save, sender=LobbyChange)
@receiver(post_save, sender=Claim)
def follow_the_game(instance: LobbyChange | Claim, **kwargs: Any) -> None:
    posting.games_have_changed([instance.lobby.external_id])


@receiver(matches_changed)
def follow_the_matches(match_ids: Iterable[str], **kwargs: Any) -> None:
    posting.games_have_changed(match_ids)


@receiver(post_save, sender=Note)
def pass_on_a_reply(instance: Note, **kwargs: Any) -> None:
    if instance.kind == Note.Kind.REPLY and instance.via == Note.Via.DISCORD:
        posting.announce_reply(instance)
