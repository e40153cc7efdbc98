"""Puts back an import that was undone. Everything here runs under `ratings_lock`."""

from datetime import datetime

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from more_itertools import flatten

from elefrac_admin.errors import Refusal
from elefrac_admin.wording import EXAMPLES, counted, named_in_notes
from matchmaking.core.filing import Hold
from matchmaking.corrections.withdrawing import about_its_matches, change_places, touch_whole
from matchmaking.models import MatchSource, ReceivedResult
from matchmaking.results.filing import mark_held_copies_as_duplicates, set_aside, settle
from matchmaking.results.releasing import about_filed, file_what_was_held, hold_repeats_of
from matchmaking.results.states import Status
from matchmaking.sources.reading import has_sources_on_record
from matchmaking.sources.returning import reclaim_ids
from matchmaking.sources.working_out import apply_waiting_edits
from ratings.kills.feeds import attach_waiting_feeds
from ratings.ledger.changes import Touched
from ratings.models import Correction, IsLive, Match, MatchImport, Participant, Player
from ratings.modes.uses import bring_back_modes
from ratings.players.imported_details import refresh_details


def put_back(undone: MatchImport, undone_at: datetime, touched: Touched) -> list[str]:
    """Returns, in sentences, what it touches besides ratings."""
    its_rows = undone.match_sources.all()
    change_places(its_rows.filter(record__isnull=True).exclude(IsLive("match__imported_by")))
    hidden_results = ReceivedResult.with_hidden.exclude(IsLive("imported_by"))
    hidden_results.filter(pk__in=its_rows.values("result")).update(imported_by=undone)
    told_of = Match.with_hidden.filter(Q(imported_by=undone) | Q(pk__in=its_rows.values("match")))
    returning = told_of.exclude(IsLive("imported_by"))
    misfits = reclaim_ids(returning)
    its_own = Match.with_hidden.filter(~has_sources_on_record(), imported_by=undone)
    _require_distinct_people(its_own)
    shared, hidden = list(told_of.filter(has_sources_on_record())), returning.count()
    touch_whole(returning, touched)

    undone.state = MatchImport.State.LIVE
    undone.save()
    _show_its_players(undone, told_of)
    held = _make_way(shared, misfits, undone_at, touched)
    # A match that another undone import had too is shown only now that it has been worked out.
    _show_its_players(undone, told_of)
    held += hold_repeats_of(told_of, undone.started_at, touched)
    apply_waiting_edits(its_own, touched)
    mark_held_copies_as_duplicates(touched)
    its_results = ReceivedResult.objects.filter(imported_by=undone, hold=Hold.CONFLICT)
    filed = file_what_was_held(touched, under=list(its_results.values_list("claimed_id", flat=True)))
    refresh_details(undone)
    bring_back_modes(undone)
    attach_waiting_feeds()

    others = Match.objects.exclude(pk__in=told_of.values("pk")).filter(has_result=True)
    twins = others.filter(played_at=OuterRef("played_at"), fingerprint=OuterRef("fingerprint"))
    notes = {
        "These results contradict or repeat it, and will be held": [f"{r} ({r.claimed_id})" for r in held],
        "These matches are stored under another id too, and each counts": list(
            told_of.filter(Exists(twins)).values_list("external_id", flat=True)[:EXAMPLES]
        ),
    }
    summary = f"It puts back {counted(hidden, 'match', 'matches')}."
    return [summary, *about_its_matches(told_of), *named_in_notes(notes), *about_filed(filed)]


def _make_way(
    shared: list[Match], misfits: dict[Match, list[MatchSource]], undone_at: datetime, touched: Touched
) -> list[ReceivedResult]:
    """Holds the servers' results that it contradicts. It replaces nothing that an import or an admin gave."""
    vouched_for = ReceivedResult.objects.filter(Q(by_hand=True) | Q(status=Status.FILED))
    protected = set(vouched_for.exclude(filed_under="").values_list("pk", flat=True))
    corrected = Correction.objects.in_force(Correction.Kind.VOID, Correction.Kind.EDIT)
    for match, sources in misfits.items():
        set_aside(match, sources, Hold.NO_FIT)
    held = {}
    for source in [*flatten(misfits.values()), *settle(shared, touched)]:
        if source.match_import or source.result is None or source.result.pk in protected:
            raise Refusal(f"{source.match} has been stored again since. Undo what stored it first.")
        if correction := corrected.filter(match_id=str(source.match), applied_at__gt=undone_at).first():
            raise Refusal(f"{correction} applies to the game that {source.match} is now. Undo it first.")
        held[source.result.pk] = source.result
    return list(held.values())


def _require_distinct_people(matches: QuerySet[Match]) -> None:
    lines = Participant.objects.filter(match__in=matches, player__isnull=False)
    if twice := lines.values_list("match__external_id", "player").annotate(n=Count("pk")).filter(n__gt=1)[:1]:
        raise Refusal(f"{twice[0][0]} holds two accounts that have been merged since. Undo the merge first.")


def _show_its_players(undone: MatchImport, matches: QuerySet[Match]) -> None:
    """An import that came after it, and was undone too, may have taken over some of them."""
    lines = Participant.objects.filter(match__in=matches.filter(IsLive("imported_by")))
    Player.with_hidden.filter(pk__in=lines.values("account")).exclude(IsLive("imported_by")).update(
        imported_by=undone
    )
