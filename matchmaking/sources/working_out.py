"""Brings stored matches into line with their sources. Everything here runs under `ratings_lock`.

Whatever adds, removes or edits a source ends here. So the order of arrivals and undos cannot matter, and
no value is ever patched back.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence

from django.db.models import QuerySet
from more_itertools import chunked, flatten, map_reduce

from matchmaking.core.differences import differences
from matchmaking.core.sources import KeptIds, Source, agree, holds_for, may_join, standing_among, work_out
from matchmaking.models import MatchSource, MatchToCheck
from matchmaking.sources.reading import counting, edits_of, is_edited, recorded_sources, sources_of
from ratings.core.reports import MatchFacts, MatchReport
from ratings.kills.feeds import attach_waiting_feeds, keep_feeds, release_feeds
from ratings.ledger.changes import Touched
from ratings.matches.storing import MatchWriter, record_names_in, remove_match, stored_facts
from ratings.matches.voids import refresh_voids, touch_matches
from ratings.models import Correction, Match
from ratings.players.identities import kept_ids, known_keys

MATCHES_AT_ONCE = 1000


def record_sources(matches: Collection[Match]) -> dict[Match, list[MatchSource]]:
    """Gives every source a row. Call it before these matches' sources change."""
    found = sources_of(matches)
    unsaved = {match: sources for match, sources in found.items() if sources[0].pk is None}
    MatchSource.objects.filter(match__among=[match.pk for match in unsaved]).delete()
    MatchSource.objects.bulk_create(flatten(unsaved.values()), batch_size=MATCHES_AT_ONCE)
    return found


def work_out_again(matches: Iterable[Match], touched: Touched) -> None:
    """Their sources must be on record. A match that has none left goes, or waits hidden for its import."""
    kept = kept_ids()
    for batch in chunked(matches, MATCHES_AT_ONCE):
        _work_out_batch(
            list(Match.with_hidden.filter(pk__among=[match.pk for match in batch])), kept, touched
        )
    refresh_voids(touched)
    attach_waiting_feeds()


def apply_waiting_edits(new_matches: QuerySet[Match], touched: Touched) -> None:
    """An edit outlives its match's sources, and holds again when the same game comes back."""
    if edited := list(new_matches.filter(is_edited())):
        record_sources(edited)
        work_out_again(edited, touched)


def due_facts(sources: dict[Match, list[MatchSource]], kept: KeptIds) -> dict[Match, MatchFacts | None]:
    edits = edits_of([match.external_id for match in sources], kept)
    return {
        match: work_out(counting(own), edits.get(match.external_id, []), kept)
        for match, own in sources.items()
    }


def as_its_sources_have_it(match: Match) -> MatchReport | None:
    """Gives a match without its edits."""
    kept = kept_ids()
    facts = work_out(counting(sources_of([match])[match]), [], kept)
    return facts.report if facts else None


def edits_in_effect(match: Match) -> list[Correction]:
    """An edit that is in force may be of another game, which once had this match's id."""
    in_force = list(Correction.objects.in_force(Correction.Kind.EDIT).filter(match_id=match.external_id))
    report = as_its_sources_have_it(match) if in_force else None
    if report is None:
        return []
    kept = kept_ids()
    edits = edits_of([match.external_id], kept)[match.external_id]
    return [made for made, edit in zip(in_force, edits, strict=True) if holds_for(report, edit, kept)]


def reported_sides(match_id: str) -> dict[str, int | None]:
    """Gives each account's side before any edit, by its key. An edit knows its game by these."""
    report = as_its_sources_have_it(Match.objects.get(external_id=match_id))
    lines = report.humans if report else []
    keys = known_keys(line.player_id for line in lines)
    return {str(keys[line.player_id]): line.team for line in lines if line.player_id in keys}


def agreeing_with_stored(arriving: Mapping[Match, Source]) -> set[Match]:
    """Finds the matches whose result these reports bear out, though their fingerprints differ."""
    kept, found = kept_ids(), set()
    for match, sources in sources_of(arriving).items():
        standing = standing_among(counting(sources), kept)
        if standing and may_join(standing, arriving[match], kept):
            found.add(match)
    return found


def out_of_step(sources: dict[Match, list[MatchSource]]) -> set[Match]:
    """Finds the matches that are not stored as their sources say. Only an admin may put those right."""
    stored = stored_facts([match.pk for match in sources])
    due = due_facts(sources, kept_ids())
    return {match for match, facts in due.items() if facts is None or differences(stored[match.pk], facts)}


def _work_out_batch(matches: Sequence[Match], kept: KeptIds, touched: Touched) -> None:
    sources, stored = recorded_sources(matches), stored_facts([match.pk for match in matches])
    due, standing = {}, {}
    for match, facts in due_facts(sources, kept).items():
        source = standing_among(counting(sources[match]), kept)
        if facts and source:
            due[match], standing[match] = facts, source
        else:
            _put_away(match, sources[match], touched)

    # A match is shown for as long as the import of its standing source is.
    for match_import, held in map_reduce(due, lambda match: standing[match].match_import).items():
        Match.with_hidden.filter(pk__among=[match.pk for match in held]).update(imported_by=match_import)
        changed = {match: due[match] for match in held if differences(stored[match.pk], due[match])}
        other_games = [m for m in changed if not _is_the_same_game(m, standing[m], sources[m], kept)]
        release_feeds(other_games)
        MatchWriter(touched, match_import).replace(changed)
        record_names_in([due[match].report for match in held], match_import)
        keep_feeds(list(changed))
        touch_matches([match.pk for match in changed], touched)
    MatchToCheck.objects.filter(match_id__among=[match.external_id for match in matches]).delete()


def _is_the_same_game(match: Match, standing: MatchSource, sources: list[MatchSource], kept: KeptIds) -> bool:
    """Says whether the kills that a match has so far also belong to the report that now stands."""
    if not match.has_result or match.fingerprint == standing.report.fingerprint():
        return True
    before = (source for source in sources if source.report.fingerprint() == match.fingerprint)
    return any(agree(standing, source, kept) or not source.report.has_result for source in before)


def _put_away(match: Match, sources: list[MatchSource], touched: Touched) -> None:
    undone = [source.match_import for source in sources if not source.counts]
    if not undone:
        remove_match(match, touched)
        return
    touch_matches([match.pk], touched)
    touched.took_back_a_result = True
    release_feeds([match])
    Match.with_hidden.filter(pk=match.pk).update(imported_by=undone[0])
