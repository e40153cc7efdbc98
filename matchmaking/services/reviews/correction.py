"""Corrections, put into words."""

from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from elefrac_admin.web.formats import BLANK, count
from ratings.models import Correction, Match, Player
from ratings.services.players.identities import with_aliases

LABELS = {"team": "side", "times_exiled": "times exiled"}


class EditRow(NamedTuple):
    subject: Player | str
    field: str
    reported: str
    corrected: str


def corrections_of(match: Match) -> QuerySet[Correction]:
    people = match.participants.values("player")
    covering = Q(kind=Correction.Kind.VOID_PLAYER, since__lte=match.played_at, until__gte=match.played_at)
    about = Q(match_id=match.external_id) | (covering & with_aliases(people, "player"))
    return Correction.objects.filter(about).exclude(state=Correction.State.REJECTED).order_by("pk")


def edit_rows(correction: Correction) -> list[EditRow]:
    changes, was = correction.changes, correction.changes.get("was", {})
    rows = []
    if "winner" in changes:
        winners = dict(Match._meta.get_field("winner").choices or [])
        rows.append(
            EditRow(
                "The match", "result", str(winners.get(was["winner"], BLANK)), str(winners[changes["winner"]])
            )
        )
    players = Player.with_hidden.in_bulk(map(int, changes.get("lines", {})))
    for account, values in changes.get("lines", {}).items():
        for field, value in values.items():
            old = was["lines"][account][field]
            rows.append(EditRow(players[int(account)], LABELS.get(field, field), _shown(old), _shown(value)))
    return rows


def _shown(value: Any) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else count(value)
