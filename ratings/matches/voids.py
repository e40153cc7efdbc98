"""Marks the matches that the voids in force cover. Hold `ratings_lock`."""

from collections.abc import Collection

from django.db.models import Exists, OuterRef, Q, QuerySet

from elefrac_admin.db.prepared import prepared
from ratings.kills.replaying import mark_kills_stale
from ratings.ledger.changes import Touched
from ratings.models import Correction, KillFeed, Match, Participant

Kind = Correction.Kind


def refresh_voids(touched: Touched) -> None:
    """A voided range is a rule, not a list: it covers a match that is reported later, too."""
    due: set[int] = set()
    for correction in _voids_in_force():
        due.update(voided_by(correction).values_list("pk", flat=True))
    if not due and not touched.took_back_a_result:  # Only an undo can leave a match voided by nothing.
        return
    now = set(Match.objects.filter(voided=True).values_list("pk", flat=True))
    for voided, keys in ((True, due - now), (False, now - due)):
        if keys:
            Match.objects.filter(pk__among=keys).update(voided=voided)
            touch_matches(keys, touched)


@prepared
def _voids_in_force() -> QuerySet[Correction]:
    return Correction.objects.in_force(Kind.VOID, Kind.VOID_PLAYER).select_related("player")


def voided_by(correction: Correction) -> QuerySet[Match]:
    if correction.player is None:
        under_its_id = Match.objects.filter(external_id=correction.match_id)
        accounts = correction.changes.get("accounts")
        # After an undone import, a game of other players may have taken the id.
        theirs = Participant.objects.filter(
            Q(account__in=accounts or []) | Q(player__in=accounts or []), match=OuterRef("pk")
        )
        return under_its_id.filter(Exists(theirs)) if accounts else under_its_id
    played = Participant.objects.filter(player=correction.player.person_key).values("match")
    return Match.objects.filter(in_range_of(correction), pk__in=played)


def in_range_of(void: Correction) -> Q:
    """A match with no time goes by its day, if the void was asked for in days."""
    by_instant, days = Q(played_at__range=(void.since, void.until)), void.changes.get("days")
    return Q(by_instant, played_on=None) | Q(played_on__range=days) if days else by_instant


def touch_matches(keys: Collection[int], touched: Touched) -> None:
    """Notes that these matches have changed, for the ratings and for kill skill."""
    if not keys:
        return
    touched.matches += set(keys) - set(touched.matches)
    touched.reach_players_of(Match.with_hidden.filter(pk__among=keys))
    mark_kills_stale(KillFeed.objects.filter(match__among=keys))
