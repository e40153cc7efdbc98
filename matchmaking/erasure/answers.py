"""Rewrites what servers and Discord were told, so that no late retry or old message shows who was erased."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Q

from matchmaking.erasure.columns import ANSWER
from matchmaking.erasure.identity import Identity
from matchmaking.erasure.sieve import Sieve, store
from matchmaking.models import Claim, Guild, Interaction, Lobby, Offer, OutgoingMessage
from matchmaking.outbox.delivering import mark_changed
from ratings.core.labels import LabelKind, Relabel

_PLAYER_LISTS = ("team_1", "team_2", "party")
_MATCH_IDS = ("match_id", "wave_id")
_LABELS = {"mode": LabelKind.MODE, "map": LabelKind.MAP, "queue": LabelKind.QUEUE}
_SENTENCES = ("reason", "warnings", "ignored")


def clean_answers(identity: Identity, sieve: Sieve, match_ids: Mapping[str, str], relabel: Relabel) -> None:
    def cleaned(part: Any, field: str = "") -> Any:
        if isinstance(part, list):
            return [cleaned(item, field) for item in part]
        if isinstance(part, dict):
            if stand_in := identity.stand_ins.get(part.get("player_id", "")):
                return {"player_id": stand_in, "player_name": "Erased player", "discord_id": None}
            return {name: cleaned(value, name) for name, value in part.items()}
        if not isinstance(part, str):
            return part
        if field in _PLAYER_LISTS:
            return identity.stand_ins.get(part, part)
        if field in _MATCH_IDS:
            return match_ids.get(part, part)
        if field in _LABELS:
            return relabel(_LABELS[field], part)
        return identity.words.erase(part) if field in _SENTENCES else part

    for row in sieve.rows(ANSWER.model, [ANSWER.field]):
        if (answer := cleaned(row[ANSWER.field])) != row[ANSWER.field]:
            store(ANSWER, row["pk"], answer)


def clean_discord(identity: Identity, *, has_labels_erased: bool) -> None:
    """A message is stored without its words, so marking it is enough to have it written again."""
    Interaction.objects.update(answer={})
    for guild in Guild.objects.all():
        for names in (guild.channels, guild.roles):
            names.update({key: identity.words.erase(name) for key, name in names.items()})
        guild.save()
    accounts = identity.accounts
    offers = Offer.objects.filter(Q(going__in=accounts) | Q(coming__in=accounts))
    theirs = (
        Q(pickup__lobby__in=Lobby.objects.filter(parties__members__in=accounts))
        | Q(pickup__lobby__in=Claim.objects.filter(player__in=accounts).values("lobby"))
        | Q(pickup__lobby__in=offers.values("lobby"))
    )
    posted = OutgoingMessage.objects.exclude(pickup=None)
    mark_changed(posted if has_labels_erased else posted.filter(theirs))
