"""Checks that every match is stored as its sources say, and lists for an admin those that are not."""

from collections.abc import Iterator, Sequence

from django.db.models import Exists, OuterRef, Q, QuerySet
from more_itertools import chunked

from elefrac_admin.db.prepared import prepared_count
from elefrac_admin.jobs.reporting import Progress
from matchmaking.core.differences import differences
from matchmaking.models import Lobby, MatchToCheck, ReceivedResult
from matchmaking.sources.reading import has_sources_on_record, is_edited, sources_of
from matchmaking.sources.working_out import MATCHES_AT_ONCE, due_facts
from ratings.core.records import has_sides
from ratings.core.reports import MatchFacts
from ratings.ledger.generations import ratings_lock
from ratings.matches.storing import stored_facts
from ratings.models import Correction, IsLive, Match
from ratings.players.identities import kept_ids

Doubt = MatchToCheck.Doubt


def find_doubts(progress: Progress) -> dict[str, Doubt]:
    """A match that only one import has told of is its own source, so there is nothing to compare it with."""
    is_reported = Exists(ReceivedResult.objects.filter(filed_under=OuterRef("external_id")))
    shown = Q(IsLive("imported_by")) & (is_reported | is_edited())
    keys = list(
        Match.with_hidden.filter(has_sources_on_record() | shown).order_by("pk").values_list("pk", flat=True)
    )
    found: dict[str, Doubt] = {}
    for number, batch in enumerate(chunked(keys, MATCHES_AT_ONCE)):
        progress("Comparing matches with their sources", number * MATCHES_AT_ONCE, len(keys))
        found.update(_doubts_about(list(Match.with_hidden.filter(pk__among=batch))))
    return found


def store_doubts(found: dict[str, Doubt]) -> None:
    with ratings_lock():
        MatchToCheck.objects.exclude(doubt=Doubt.MAY_BE_LOST).delete()
        rows = (MatchToCheck(match_id=match_id, doubt=doubt) for match_id, doubt in found.items())
        MatchToCheck.objects.bulk_create(rows, ignore_conflicts=True)


def matches_to_check() -> QuerySet[MatchToCheck]:
    """A result is no longer missed once its lobby has one again, or is written off."""
    reported = Match.objects.filter(external_id=OuterRef("external_id"), has_result=True)
    waiting = Lobby.objects.filter(~Exists(reported), external_id=OuterRef("match_id"), written_off=False)
    return MatchToCheck.objects.filter(~Q(doubt=Doubt.MAY_BE_LOST) | Exists(waiting)).order_by("pk")


count_matches_to_check = prepared_count(matches_to_check)


def has_everyone_on_one_side(facts: MatchFacts) -> bool:
    teams = {line.team for line in facts.report.lines if line.team}
    return has_sides(facts.report.mode) and len(teams) == 1


def edits_of_sides(match_id: str) -> list[Correction]:
    edits = Correction.objects.in_force(Correction.Kind.EDIT).filter(match_id=match_id)
    return [edit for edit in edits if edit.changes_sides]


def _doubts_about(matches: Sequence[Match]) -> Iterator[tuple[str, Doubt]]:
    stored = stored_facts([match.pk for match in matches])
    shown = set(Match.objects.filter(pk__among=stored).values_list("pk", flat=True))
    sources = sources_of(matches)
    for match, due in due_facts(sources, kept_ids()).items():
        facts = stored[match.pk]
        if sources[match][0].pk is None:  # A lone score that is stored just as it was sent is no fault.
            facts = facts._replace(report=facts.report.with_both_scores_or_none())
        if match.pk not in shown:
            if due:
                yield match.freed_id or match.external_id, Doubt.DIFFERS
        elif due is None or differences(facts, due):
            yield match.external_id, Doubt.DIFFERS
        elif has_everyone_on_one_side(due) and edits_of_sides(match.external_id):
            yield match.external_id, Doubt.ONE_SIDED
