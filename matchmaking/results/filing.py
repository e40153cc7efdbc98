"""Makes received results sources of matches, and takes them out again. Hold `ratings_lock`."""

from collections.abc import Collection, Sequence

from django.db.models import QuerySet
from more_itertools import chunked, flatten

from elefrac_admin.db.prepared import prepared
from elefrac_admin.errors import Refusal
from matchmaking.core.filing import Hold
from matchmaking.core.sources import agree, standing_among
from matchmaking.lobbies.storage import with_lobby_parties
from matchmaking.models import Case, MatchSource, ReceivedResult
from matchmaking.results.doubts import doubt_about
from matchmaking.results.states import Status, hold, move
from matchmaking.sources.reading import counting, recorded_sources, sources_in
from matchmaking.sources.working_out import (
    MATCHES_AT_ONCE,
    apply_waiting_edits,
    out_of_step,
    record_sources,
    work_out_again,
)
from ratings.core.reports import MatchReport
from ratings.ledger.changes import Touched
from ratings.matches.staging import BeingImported
from ratings.matches.storing import put_matches, record_names_in
from ratings.models import Correction, Match
from ratings.players.identities import SamePersonTwice, kept_ids, known_people, require_distinct


def file_under(result: ReceivedResult, match_id: str, touched: Touched, status: Status | None = None) -> None:
    """Makes a result count. A scoreboard that it replaces is held, and `take_out` can put that back."""
    if result.flaws:
        raise Refusal(f"{result} has a flaw, so nothing was filed. Mend it first.")
    match = Match.objects.filter(external_id=match_id).first()
    if match is None:
        _open_match(result, match_id, touched, status)
        return
    require_uncorrected([match])
    require_distinct(match_id, known_people(line.player_id for line in result.report.humans).values())
    replaced = set_aside(match, _scoreboards(record_sources([match])[match]), Hold.CONFLICT)
    ReceivedResult.objects.filter(pk__among=[each.pk for each in replaced]).update(replaced_by=result)
    _attach([result], match)
    _count(result, match_id, status)
    _mark_copies_as_duplicates(result, match)
    settle([match], touched)


def file_or_hold(
    result: ReceivedResult, target: str | Hold, touched: Touched, status: Status | None = None
) -> bool:
    """Holds a result where `file_under` would refuse it. Returns whether it was filed."""
    if doubt := doubt_about(result):
        target = doubt.hold
    if not isinstance(target, Hold):
        try:
            file_under(result, target, touched, status)
        except BeingImported:
            raise
        except SamePersonTwice:
            target = Hold.MERGED
        except Refusal:
            target = Hold.CORRECTED
        else:
            return True
    hold(result, target)
    return False


def file_as_copy(result: ReceivedResult, match: Match, touched: Touched) -> None:
    """Adds a result that agrees with a match to its sources, so that it counts if the others are undone."""
    is_out_of_step = out_of_step(record_sources([match]))
    _attach([result], match)
    _count(result, match.external_id, Status.DUPLICATE)
    record_names_in([result.report], result.imported_by)
    if not is_out_of_step:
        settle([match], touched)
    result.refresh_from_db()


def add_arrival(result: ReceivedResult, arrival: MatchSource, touched: Touched) -> None:
    """Keeps what a result said when it came again, wherever the result is now."""
    match = Match.objects.filter(external_id=result.filed_under).first() if result.filed_under else None
    is_out_of_step = match and out_of_step(record_sources([match]))
    MatchSource.objects.bulk_create(source for source in sources_in(result) if source.pk is None)
    arrival.result = result
    # A roster that has been replaced by a later one must not take its place again.
    if match and (result.report.has_result or result.fingerprint == match.fingerprint):
        arrival.match = match
        arrival.record = _as_filed(arrival.report, match.external_id).to_json()
    arrival.save()
    if match and not is_out_of_step:
        settle([match], touched)


def take_out(result: ReceivedResult, touched: Touched, why: Hold) -> None:
    """Holds a result that counts, with its copies, and brings back what it replaced.

    An import that gives the same game under this id still does.
    """
    match = Match.objects.get(external_id=result.filed_under)
    require_uncorrected([match])
    sources = counting(record_sources([match])[match])
    theirs = [s for s in sources if s.result == result or (s.result and s.report.has_result)]
    _remove(match, theirs, touched, why)
    result.refresh_from_db()


def take_game_out(match: Match, touched: Touched, why: Hold) -> ReceivedResult:
    """Holds a match's scoreboard, whoever sent it, because it does not belong there. Returns it."""
    require_uncorrected([match])
    scoreboards = _scoreboards(record_sources([match])[match])
    standing = standing_among(scoreboards, kept_ids())
    _remove(match, scoreboards, touched, why)
    return ReceivedResult.objects.get(sources=standing)


def settle(matches: Collection[Match], touched: Touched) -> list[MatchSource]:
    """Works these matches out again, and gives their results the statuses that follow.

    A scoreboard that contradicts the one that stands is held. Returns the sources that were.
    """
    kept, contradicting = kept_ids(), []
    for batch in chunked(matches, MATCHES_AT_ONCE):
        for match, sources in recorded_sources(batch).items():
            if standing := standing_among(counting(sources), kept):
                scoreboards = _scoreboards(sources)
                others = [source for source in scoreboards if not agree(standing, source, kept)]
                contradicting += [MatchSource(match=match, **_sender_of(source)) for source in others]
                set_aside(match, others, Hold.CONFLICT)
                _let_stand(standing, [source for source in scoreboards if source not in others], match)
    work_out_again(matches, touched)
    return contradicting


def set_aside(match: Match, sources: Sequence[MatchSource], why: Hold) -> list[ReceivedResult]:
    """Moves saved sources from their match to the held results, where even an imported row is never lost."""
    for source in sources:
        if source.result is None:
            source.result = _entry_for(source, match)
            source.save(update_fields=["result"])
    keys = {source.result_id for source in sources}
    if not keys:
        return []
    MatchSource.objects.filter(match=match, result__among=keys).update(match=None)
    results = list(ReceivedResult.with_hidden.filter(pk__among=keys, filed_under=match.external_id))
    for result in results:
        result.counted_as = result.status if why == Hold.CONFLICT else ""
        result.by_hand = why == Hold.UNDONE
        hold(result, why)
    return results


def require_uncorrected(matches: Collection[Match]) -> None:
    """Replacing or moving a corrected result would leave its corrections on another game."""
    by_id = {match.external_id: match for match in matches}
    in_force = Correction.objects.in_force(Correction.Kind.VOID, Correction.Kind.EDIT)
    for correction in in_force.filter(match_id__among=by_id):
        match = by_id[correction.match_id]
        # A void may outlive a roster's completion. An edit is about lines that would be gone.
        if correction.kind == Correction.Kind.VOID:
            applies = match.has_result and match.voided
        else:
            applies = match.has_result or correction.changes["of"] == match.fingerprint
        if applies:
            raise Refusal(f"{correction} applies to {correction.match_id}. Undo it first.")


def copies_in_matches(result: ReceivedResult) -> QuerySet[Match]:
    return Match.objects.filter(played_at=result.played_at, fingerprint=result.fingerprint)


def mark_held_copies_as_duplicates(touched: Touched) -> None:
    """An import can store a game that is also waiting in the inbox, so call this after one."""
    for result in ReceivedResult.objects.filter(status=Status.HELD).exclude(hold=Hold.REPEAT).order_by("pk"):
        if match := copies_in_matches(result).first():
            file_as_copy(result, match, touched)


def why_held(result: ReceivedResult) -> str:
    if result.status == Status.PENDING:
        return "It is stored, and will be filed within a few minutes."
    if result.flaws:
        return f"{Hold.FLAWED.label}. {'; '.join(result.flaws)}."
    doubt = doubt_about(result)
    return f"{result.get_hold_display()}. {doubt.explanation if doubt else ''}".strip()


def _open_match(result: ReceivedResult, match_id: str, touched: Touched, status: Status | None) -> None:
    """Nearly every result comes this way. It is its match's only source, so it needs no row."""
    has_come_before = result.sources.exists()
    put_matches([_as_filed(result.report, match_id)], touched, result.imported_by)
    _count(result, match_id, status)
    new = Match.objects.filter(external_id=match_id)
    if has_come_before:
        _attach([result], new.get())
        settle(list(new), touched)
    else:
        apply_waiting_edits(new, touched)
    for copy in _held_copies(result, match_id):
        file_as_copy(copy, new.get(), touched)


def _attach(results: Sequence[ReceivedResult], match: Match) -> None:
    """Puts their arrivals after the match's other sources, in the order in which they came."""
    arrivals = sorted(flatten(map(sources_in, results)), key=lambda source: source.pk or 0)
    MatchSource.objects.filter(result__among=[result.pk for result in results]).delete()
    MatchSource.objects.bulk_create(
        MatchSource(match=match, record=_as_filed(s.report, match.external_id).to_json(), **_sender_of(s))
        for s in arrivals
    )


def _as_filed(report: MatchReport, match_id: str) -> MatchReport:
    return with_lobby_parties([report._replace(match_id=match_id)])[0]


def _sender_of(source: MatchSource) -> dict[str, object]:
    return {"result": source.result, "match_import": source.match_import}


def _scoreboards(sources: Sequence[MatchSource]) -> list[MatchSource]:
    """A roster stays where it is, for the match to fall back on."""
    return [source for source in counting(sources) if source.report.has_result]


def _count(result: ReceivedResult, match_id: str, status: Status | None) -> None:
    result.counted_as, result.replaced_by = "", None
    usual = Status.ACCEPTED if match_id == result.claimed_id else Status.REFILED
    move(result, status or usual, under=match_id)
    follow_game(result.fingerprint, match_id)


def _held_copies(result: ReceivedResult, match_id: str) -> list[ReceivedResult]:
    """The same game, held under a wrong id, would count twice if it were filed as well."""
    copies = _held_with(result.fingerprint)
    return [copy for copy in copies if copy.hold != Hold.REPEAT or copy.claimed_id == match_id]


@prepared
def _held_with(fingerprint: str) -> QuerySet[ReceivedResult]:
    return ReceivedResult.objects.filter(fingerprint=fingerprint, status=Status.HELD).order_by("pk")


def _mark_copies_as_duplicates(result: ReceivedResult, match: Match) -> None:
    for copy in _held_copies(result, match.external_id):
        _attach([copy], match)
        _count(copy, match.external_id, Status.DUPLICATE)


def _let_stand(standing: MatchSource, agreeing: Sequence[MatchSource], match: Match) -> None:
    """The result that stands is accepted, and any other is a duplicate unless an admin has put it there."""
    results = {source.result_id: source.result for source in agreeing if source.result}
    for result in results.values():
        is_outdone = result.fingerprint != standing.report.fingerprint()
        if result != standing.result and (result.status == Status.ACCEPTED or (result.counts and is_outdone)):
            move(result, Status.DUPLICATE, under=match.external_id)
    is_spoken_for = any(result.counts for result in results.values())
    if standing.result and standing.result.status == Status.DUPLICATE and not is_spoken_for:
        _count(standing.result, match.external_id, None)


def _entry_for(imported: MatchSource, match: Match) -> ReceivedResult:
    """Finds or makes the inbox's entry for an imported row."""
    report = imported.report._replace(match_id=match.external_id)
    copies = ReceivedResult.with_hidden.filter(fingerprint=report.fingerprint(), claimed_id=match.external_id)
    entry = copies.first() or ReceivedResult.of(report, imported_by=imported.match_import)
    if entry.pk is None or entry.is_hidden:
        entry.imported_by = imported.match_import
        entry.status, entry.hold, entry.filed_under = Status.ACCEPTED, "", match.external_id
        entry.save()
    elif not entry.filed_under:
        MatchSource.objects.bulk_create(source for source in sources_in(entry) if source.pk is None)
    return entry


def _remove(match: Match, sources: Sequence[MatchSource], touched: Touched, why: Hold) -> None:
    removed = set_aside(match, sources, why)
    _bring_back_what_was_replaced(removed, match)
    settle([match], touched)


def _bring_back_what_was_replaced(removed: Sequence[ReceivedResult], match: Match) -> None:
    """Even one that was discarded since comes back, but not one that was mended or is stored elsewhere."""
    replaced = ReceivedResult.objects.filter(replaced_by__among=[result.pk for result in removed])
    kept = kept_ids()
    free = [
        result
        for result in replaced.filter(status__in=[Status.HELD, Status.DISCARDED]).order_by("pk")
        if not copies_in_matches(result).exclude(pk=match.pk).exists()
        and not result.report.has_someone_twice(kept)
    ]
    ReceivedResult.with_hidden.filter(replaced_by__among=[r.pk for r in removed]).update(replaced_by=None)
    _attach(free, match)
    for result in free:
        status = Status(result.counted_as) if result.counted_as else None
        hold(result, Hold.CONFLICT)
        result.by_hand = status == Status.FILED
        _count(result, match.external_id, status)


def follow_game(fingerprint: str, match_id: str) -> None:
    """Gives a case the id that its game is filed under, unless another case has it."""
    for case in Case.objects.filter(fingerprint=fingerprint).exclude(match_id=match_id):
        still_there = Match.objects.filter(external_id=case.match_id, fingerprint=fingerprint).exists()
        if not (still_there or Case.objects.filter(match_id=match_id).exists()):
            Case.objects.filter(pk=case.pk).update(match_id=match_id)
