"""Gives hidden matches their ids back. Everything here runs under `ratings_lock`."""

from collections.abc import Sequence

from django.db.models import Q, QuerySet
from more_itertools import chunked, flatten, map_reduce

from elefrac_admin.db.bulk import delete_unreferenced, update_rows
from matchmaking.core.filing import Fit, Roster, compare
from matchmaking.models import MatchSource
from matchmaking.sources.reading import counting
from matchmaking.sources.working_out import MATCHES_AT_ONCE, record_sources
from ratings.core.reports import MatchReport
from ratings.matches.storing import stored_facts
from ratings.models import IsLive, Match, Participant


def reclaim_ids(returning: QuerySet[Match]) -> dict[Match, list[MatchSource]]:
    """All the matches that have had one id become one, with all of their sources in order of arrival.

    Where the id has gone to a game of other players, it returns that game's sources, which must make way.
    """
    wanted = {freed_id or match_id for freed_id, match_id in returning.values_list("freed_id", "external_id")}
    keys = set(returning.values_list("pk", flat=True))
    gave_up_its_id = Match.with_hidden.filter(freed_id__among=wanted)
    freed = set(gave_up_its_id.values_list("freed_id", flat=True))
    namesakes = Match.with_hidden.filter(Q(freed_id__among=freed) | Q(external_id__among=freed))
    rows = namesakes.annotate(is_shown=IsLive("imported_by")).order_by("pk")
    by_id = map_reduce(rows, lambda match: match.freed_id or match.external_id)
    misfits = {}
    for batch in chunked(by_id.items(), MATCHES_AT_ONCE):
        matches = list(flatten(group for _, group in batch))
        facts, sources = stored_facts([match.pk for match in matches]), record_sources(matches)
        renamed = []
        for match_id, group in batch:
            shown = next((match for match in group if match.is_shown), None)
            coming = [facts[match.pk].report for match in group if match.pk in keys]
            heir = shown or group[-1]
            _gather(heir, group, list(flatten(sources[match] for match in group)))
            if shown and not all(_fits(report, facts[shown.pk].report) for report in coming):
                misfits[heir] = counting(sources[shown])
            renamed.append((match_id, "", heir.pk))
        update_rows(Match, ["external_id", "freed_id"], renamed)
    return misfits


def _fits(one: MatchReport, other: MatchReport) -> bool:
    return compare(one, Roster.of(other)).fit > Fit.NONE


def _gather(heir: Match, group: Sequence[Match], sources: list[MatchSource]) -> None:
    MatchSource.objects.filter(match__in=group).delete()
    for source in sources:
        source.pk, source.match = None, heir
    MatchSource.objects.bulk_create(sources)
    if others := [match.pk for match in group if match != heir]:
        Participant.objects.filter(match__among=others).delete()
        delete_unreferenced(Match.with_hidden.filter(pk__among=others))
