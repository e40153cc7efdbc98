"""Reads a match's sources and edits.

Storing a second copy of every match would double an import's time. So a match has `MatchSource` rows only
once it needs them. Until then, its stored rows are what its import said, and a result that is filed under
it speaks for itself.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from django.db.models import Exists, OuterRef, Q
from more_itertools import map_reduce, partition

from elefrac_admin.db.lookups import with_related
from matchmaking.core.sources import Edit, KeptIds
from matchmaking.models import MatchSource, ReceivedResult
from ratings.core.reports import MatchReport
from ratings.matches.storing import stored_facts
from ratings.models import Correction, Match, Player


def has_sources_on_record() -> Exists:
    """Says whether a match's sources are rows of their own."""
    return Exists(MatchSource.objects.filter(match=OuterRef("pk"), record__isnull=False))


def is_edited() -> Q:
    """Says whether an edit is in force for a match's id."""
    return Q(external_id__in=Correction.objects.in_force(Correction.Kind.EDIT).order_by().values("match_id"))


def recorded_sources(matches: Collection[Match]) -> dict[Match, list[MatchSource]]:
    """Gives the sources that have a row, in order, whether or not they count."""
    rows = MatchSource.objects.filter(match__among=[match.pk for match in matches]).order_by("pk")
    saved = map_reduce(with_related(rows, "match_import", "result"), lambda row: row.match_id)
    return {match: saved.get(match.pk, []) for match in matches}


def sources_of(matches: Collection[Match]) -> dict[Match, list[MatchSource]]:
    """Gives all of their sources. Those that have no row yet come unsaved."""
    found = recorded_sources(matches)
    unrecorded = [match for match, own in found.items() if all(row.record is None for row in own)]
    stored = stored_facts([match.pk for match in unrecorded])
    filed = ReceivedResult.objects.filter(filed_under__among=[match.external_id for match in unrecorded])
    results = map_reduce(filed.defer("body").order_by("pk"), lambda result: result.filed_under)
    for match in unrecorded:
        report, own = stored[match.pk].report, results.get(match.external_id, [])
        found[match] = _implied_sources(match, report, own, repeats=found[match])
    return found


def sources_in(result: ReceivedResult) -> list[MatchSource]:
    """Gives each arrival of a result. One that has come just once may have no row yet."""
    saved = list(result.sources.select_related("match_import").order_by("pk"))
    return saved or [MatchSource(result=result, record=result.record)]


def counting(sources: Iterable[MatchSource]) -> list[MatchSource]:
    return [source for source in sources if source.counts]


def edits_of(match_ids: Collection[str], kept_ids: KeptIds) -> dict[str, list[Edit]]:
    """Gives the edits in force, by match id."""
    in_force = Correction.objects.in_force(Correction.Kind.EDIT).filter(match_id__among=match_ids)
    stored = list(in_force.values_list("match_id", "changes"))
    keys = {int(key) for _, changes in stored for part in ("sides", "lines") for key in changes.get(part, ())}
    ids = Player.with_hidden.filter(pk__among=keys).values_list("pk", "external_id")
    people = {str(key): kept_ids.get(player_id, player_id) for key, player_id in ids}

    def by_person(by_account: dict[str, Any]) -> dict[str, Any]:
        return {people[key]: value for key, value in by_account.items()}

    edits = defaultdict(list)
    for match_id, changes in stored:
        sides, lines = by_person(changes.get("sides", {})), by_person(changes.get("lines", {}))
        edits[match_id].append(
            Edit(changes["of"], sides, changes.get("winner"), changes.get("details", {}), lines)
        )
    return dict(edits)


def _implied_sources(
    match: Match, stored: MatchReport, results: list[ReceivedResult], repeats: list[MatchSource]
) -> list[MatchSource]:
    sent = [MatchSource(match=match, result=result, record=result.record) for result in results]
    for source, result in zip(sent, results, strict=True):
        if result.fingerprint == match.fingerprint and result.counts:
            # The parties may have come from its lobby, as that stood when it was filed.
            source.record = result.report.with_parties_of(stored).to_json()
            first = source
            break
    else:
        first = MatchSource(match=match, match_import_id=match.imported_by_id, record=stored.to_json())
    copies = [
        MatchSource(match=match, match_import=repeat.match_import, record=first.record) for repeat in repeats
    ]
    later, replaced_rosters = partition(
        lambda source: not source.report.has_result and source.report.fingerprint() != match.fingerprint,
        (source for source in sent if source is not first),
    )
    return [*replaced_rosters, first, *later, *copies]
