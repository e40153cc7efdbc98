"""Refuses a correction that cannot be made."""

from typing import Any

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from elefrac_admin.errors import Refusal
from elefrac_admin.wording import counted
from matchmaking.sources.checking import edits_of_sides, has_everyone_on_one_side
from matchmaking.sources.describing import changes_due
from ratings.matches.storing import stored_facts
from ratings.matches.voids import voided_by
from ratings.models import Correction, Match, MatchImport, Player

Kind = Correction.Kind


def check(correction: Correction) -> None:
    """Against history as it is now, which may have changed since the proposal."""
    player, dropped = correction.player, correction.dropped
    for account in filter(None, (player, dropped)):
        account.refresh_from_db()
    if correction.kind == Kind.REWORK:
        if not changes_due(correction.match_id):
            raise Refusal(f"{correction.match_id} is stored just as its sources say.")
    elif correction.match_id:
        _check_match(correction)
    if correction.kind == Kind.VOID_PLAYER and not voided_by(correction).filter(voided=False).exists():
        raise Refusal("The player has no match in that range that is not void already.")
    if correction.kind == Kind.ADJUST and correction.since and correction.since > timezone.now():
        raise Refusal("An adjustment cannot be dated in the future.")
    is_erased = player and player.person.tombstone
    if correction.kind == Kind.ERASE and is_erased and not correction.changes.get("words"):
        raise Refusal(
            "This identity is erased, so its names are no longer known. Give the words to look for."
        )
    if correction.match_import:
        correction.match_import.refresh_from_db()
        if correction.match_import.state != MatchImport.State.LIVE:
            raise Refusal(f"{correction.match_import} has been undone already.")
    if player and dropped:
        _check_merge(player, dropped)


def check_outcome(correction: Correction) -> None:
    """Call it once an edit is applied or undone, since several edits of one match add up."""
    match = (
        Match.objects.filter(external_id=correction.match_id).first() if correction.changes_sides else None
    )
    if match is None or not has_everyone_on_one_side(stored_facts([match.pk])[match.pk]):
        return
    if correction.state == Correction.State.APPLIED:
        raise Refusal("That puts everyone on one side. To cancel the match, void it.")
    if others := edits_of_sides(correction.match_id):
        raise Refusal(
            f"Undoing it would put everyone on one side, because {others[-1]} moves players too. "
            "Undo that one first."
        )


def _check_merge(player: Player, dropped: Player) -> None:
    if player.person_key == dropped.person_key:
        raise Refusal("These are already one account.")
    if dropped.merged_into:
        raise Refusal(
            f"{dropped.external_id} is an alias of {dropped.person.external_id}. Merge that instead."
        )
    if player.person.tombstone or dropped.tombstone:
        raise Refusal("An erased account cannot be merged: that would give it a name again.")
    if shared := list(shared_matches(player, dropped).order_by("played_at")):
        matches = counted(len(shared), "match", "matches")
        raise Refusal(f"They played in the same match, so they are two people: {matches}, first {shared[0]}.")


def _check_match(correction: Correction) -> None:
    match = Match.objects.filter(external_id=correction.match_id).first()
    if match is None:
        raise Refusal(f"No match has the id {correction.match_id}.")
    voids = Correction.objects.in_force(Kind.VOID).filter(match_id=match.external_id)
    if correction.kind == Kind.VOID and voids.exists():
        raise Refusal(f"{match} is already voided.")
    if correction.kind == Kind.EDIT and correction.changes.get("of") != match.fingerprint:
        raise Refusal(f"{match} has been given another result since this edit was proposed.")
    if correction.kind == Kind.EDIT and _edited_meanwhile(match, correction.changes):
        raise Refusal(f"Another edit has changed the same values of {match} since. Propose this one again.")


def _edited_meanwhile(match: Match, changes: dict[str, Any]) -> bool:
    was = changes.get("was", {})
    if "winner" in changes and was.get("winner", match.winner) != match.winner:
        return True
    if any(getattr(match, name) != value for name, value in was.get("details", {}).items()):
        return True
    lines = {str(line.account_id): line for line in match.participants.all()}
    return any(
        getattr(lines[account], name) != value
        for account, values in was.get("lines", {}).items()
        for name, value in values.items()
    )


def shared_matches(first: Player, second: Player) -> QuerySet[Match]:
    together = Count("participants", filter=Q(participants__player__in=[first.person_key, second.person_key]))
    of_the_first = Match.objects.filter(pk__in=first.person.appearances.values("match"))
    return of_the_first.alias(n=together).filter(n__gt=1)
