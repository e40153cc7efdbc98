"""What undoing an import means for received results, cases and leads."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from elefrac_admin.web.formats import named_in_notes
from matchmaking.models import Case, Lead, ReceivedResult
from matchmaking.services.imports.games import some_of
from ratings.models import Match, MatchImport


def before_withdrawal(source: MatchImport, matches: QuerySet[Match]) -> list[str]:
    """Returns sentences for the preview. A game that a server has reported too is not the import's alone."""
    reports = ReceivedResult.objects.filter(
        filed_under=OuterRef("external_id"), fingerprint=OuterRef("fingerprint")
    )
    staying = dict(matches.filter(Exists(reports)).values_list("pk", "external_id"))
    Match.objects.filter(pk__among=staying, imported_by=source).update(imported_by=None)
    source.changes.filter(match_key__among=staying, other_version__isnull=False).delete()
    # Leads are found afresh every night.
    theirs = Q(player__imported_by=source) | Q(partner__imported_by=source)
    Lead.objects.filter(theirs, state=Lead.State.OPEN).delete()

    cases = Case.objects.filter(match_id__in=matches.values("external_id")).order_by("pk")
    notes = named_in_notes({"These cases are about its matches, and stay as they are": list(map(str, cases))})
    if staying:
        notes.append(
            f"Matches that stay, because the inbox has their results too: {some_of(staying.values())}."
        )
    return notes
