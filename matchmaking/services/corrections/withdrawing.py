"""Takes a whole import back, and puts it back again. Everything here runs under `ratings_lock`.

Its rows stop counting as sources, and its matches are worked out again. A match that nothing else has told
of is only hidden, so it stays as it was reported, and gives up its id when another match needs it.
"""

from collections.abc import Iterable
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery

from elefrac_admin.db.bulk import update_rows
from elefrac_admin.errors import Refusal
from elefrac_admin.web.formats import counted, named_in_notes
from matchmaking.core.filing import Hold
from matchmaking.models import Case, Lead, MatchSource, ReceivedResult
from matchmaking.services.imports.games import some_of
from matchmaking.services.results.filing import mark_held_copies_as_duplicates, settle
from matchmaking.services.results.releasing import file_what_was_held
from matchmaking.services.results.states import Status
from matchmaking.services.sources.reading import has_sources_on_record
from matchmaking.services.sources.returning import reclaim_ids
from matchmaking.services.sources.working_out import apply_waiting_edits, record_sources
from ratings.models import Correction, IsLive, Kill, Match, MatchImport, Participant, Player, PlayerName
from ratings.models.derived import DerivedRow
from ratings.services.facts.changes import Touched
from ratings.services.kills.feeds import attach_waiting_feeds, release_feeds
from ratings.services.players.accounts import record_names


def withdraw(undone: MatchImport, touched: Touched) -> list[str]:
    """Returns, in sentences, what it touches besides ratings."""
    told_of = Match.objects.filter(Q(imported_by=undone) | Q(pk__in=undone.match_sources.values("match")))
    notes, match_ids = _about(told_of), list(told_of.values_list("external_id", flat=True))
    _pass_on_repeated_matches(undone)
    _pass_on_results(undone)
    is_reported = Exists(ReceivedResult.objects.filter(filed_under=OuterRef("external_id")))
    shared = list(told_of.filter(has_sources_on_record() | Q(is_reported, imported_by=undone)))
    record_sources(shared)
    its_own = Match.objects.filter(~has_sources_on_record(), imported_by=undone)
    _touch(its_own, touched)
    release_feeds(list(its_own.filter(kill_feeds__isnull=False)))
    _keep_players_in_use(undone)

    undone.state = MatchImport.State.WITHDRAWN
    undone.save()
    settle(shared, touched)
    staying = Match.objects.filter(external_id__among=match_ids)
    kept_results = list(staying.filter(has_result=True).values_list("external_id", flat=True))
    withdrawn = len(match_ids) - staying.count()
    rosters = staying.filter(has_result=False, pk__among=[m.pk for m in shared if m.has_result]).count()
    filed = file_what_was_held(touched, under=match_ids, because=[Hold.REPEAT])
    players = _hide_its_own_players(undone, touched)

    summary = f"It withdraws {counted(withdrawn, 'match', 'matches')} and {counted(players, 'player')}"
    summary += f", and puts back {counted(rosters, 'roster')}." if rosters else "."
    if kept_results:
        notes.append(f"Matches that stay, because something else gives them too: {some_of(kept_results)}.")
    return [summary, *notes, *about_filed(filed)]


def restore(undone: MatchImport, touched: Touched) -> list[str]:
    _take_back_repeated_matches(undone)
    its_rows = undone.match_sources.all()
    hidden_results = ReceivedResult.with_hidden.exclude(IsLive("imported_by"))
    hidden_results.filter(pk__in=its_rows.values("result")).update(imported_by=undone)
    told_of = Match.with_hidden.filter(Q(imported_by=undone) | Q(pk__in=its_rows.values("match")))
    reclaim_ids(told_of.exclude(IsLive("imported_by")))
    its_own = Match.with_hidden.filter(~has_sources_on_record(), imported_by=undone)
    _require_distinct_people(its_own)
    shared = list(told_of.filter(has_sources_on_record()))
    hidden = told_of.exclude(IsLive("imported_by")).count()

    undone.state = MatchImport.State.LIVE
    undone.save()
    _touch(its_own, touched)
    _show_its_players(undone, told_of)
    set_aside = _settle_or_refuse(shared, touched)
    apply_waiting_edits(its_own, touched)
    touched.reach_players_of(told_of)
    mark_held_copies_as_duplicates(touched)
    its_results = ReceivedResult.objects.filter(imported_by=undone, hold=Hold.CONFLICT)
    filed = file_what_was_held(touched, under=list(its_results.values_list("claimed_id", flat=True)))
    _refresh_names(undone)
    attach_waiting_feeds()
    notes = named_in_notes({"These results contradict it, and will be held": set_aside})
    return [
        f"It puts back {counted(hidden, 'match', 'matches')}.",
        *_about(told_of),
        *notes,
        *about_filed(filed),
    ]


def about_filed(filed: Iterable[ReceivedResult]) -> list[str]:
    told = [f"{result} ({result.filed_under})" for result in filed]
    return named_in_notes({"These results were held because of it, and will count": told})


def _touch(matches: QuerySet[Match], touched: Touched) -> None:
    keys = set(matches.values_list("pk", flat=True))
    touched.added |= keys
    touched.matches += keys.difference(touched.matches)
    touched.reach_players_of(matches)


def _about(matches: QuerySet[Match]) -> list[str]:
    kinds = (Correction.Kind.VOID, Correction.Kind.EDIT, Correction.Kind.KILLS)
    corrections = Correction.objects.in_force(*kinds).filter(match_id__in=matches.values("external_id"))
    cases = Case.objects.filter(match_id__in=matches.values("external_id")).order_by("pk")
    kills = Kill.objects.filter(feed__match__in=matches, feed__in_force=True)
    kills_by_match = kills.values_list("feed__match__external_id").annotate(Count("pk"))
    corrected = list(map(str, corrections))
    with_kills = [f"{match_id} ({counted(count, 'kill')})" for match_id, count in kills_by_match]
    return named_in_notes(
        {
            "These cases are about its matches, and stay as they are": list(map(str, cases)),
            "These corrections are about its matches, and hold for any that are stored again": corrected,
            "These matches have kills, which count only while their match is stored": with_kills,
        }
    )


def _pass_on_repeated_matches(undone: MatchImport) -> None:
    """A match that another import repeats becomes that one's, with the names that came with it."""
    repeats = MatchSource.objects.filter(
        IsLive("match_import"), record__isnull=True, match__imported_by=undone
    )
    for heir in MatchImport.objects.filter(pk__in=repeats.values("match_import")).order_by("pk"):
        theirs = repeats.filter(match_import=heir)
        players = Participant.objects.filter(match__in=theirs.values("match")).values("account")
        named_by_heir = PlayerName.with_hidden.filter(imported_by=heir).values("player")
        names = PlayerName.with_hidden.filter(imported_by=undone, player__in=players)
        names.exclude(player__among=list(named_by_heir.values_list("player", flat=True))).update(
            imported_by=heir
        )
        _change_places(theirs)


def _take_back_repeated_matches(undone: MatchImport) -> None:
    repeats = undone.match_sources.filter(record__isnull=True).exclude(IsLive("match__imported_by"))
    players = Participant.objects.filter(match__in=repeats.values("match")).values("account")
    names = PlayerName.with_hidden.filter(imported_by__in=repeats.values("match__imported_by"))
    names.filter(player__in=players).update(imported_by=undone)
    _change_places(repeats)


def _change_places(repeats: QuerySet[MatchSource]) -> None:
    """Each repeating import gets the match, and the import that had it becomes the one that repeats it."""
    rows = list(repeats.values_list("pk", "match_import", "match", "match__imported_by"))
    update_rows(Match, ["imported_by"], [(repeater, match) for _, repeater, match, _ in rows])
    update_rows(MatchSource, ["match_import"], [(holder, key) for key, _, _, holder in rows])


def _pass_on_results(undone: MatchImport) -> None:
    """A scoreboard stays in the inbox if another import has it too."""
    others = MatchSource.objects.filter(IsLive("match_import"), result=OuterRef("pk")).exclude(
        match_import=undone
    )
    theirs = ReceivedResult.objects.filter(Exists(others), imported_by=undone)
    theirs.update(imported_by=Subquery(others.values("match_import")[:1]))


def _settle_or_refuse(shared: list[Match], touched: Touched) -> list[str]:
    """An import never replaces another's result, or an admin's. Returns the results that give way."""
    vouched_for = ReceivedResult.objects.filter(Q(by_hand=True) | Q(status=Status.FILED))
    protected = set(vouched_for.exclude(filed_under="").values_list("pk", flat=True))
    set_aside = settle(shared, touched)
    for source in set_aside:
        if source.match_import or source.result is None or source.result.pk in protected:
            raise Refusal(f"{source.match} has been stored again since. Undo what stored it first.")
    return list(dict.fromkeys(f"{source.result} ({source.match})" for source in set_aside))


def _require_distinct_people(matches: QuerySet[Match]) -> None:
    lines = Participant.objects.filter(match__in=matches, player__isnull=False)
    if twice := lines.values_list("match__external_id", "player").annotate(n=Count("pk")).filter(n__gt=1)[:1]:
        raise Refusal(f"{twice[0][0]} holds two accounts that have been merged since. Undo the merge first.")


def _keep_players_in_use(undone: MatchImport) -> None:
    """A player whom anything but a match refers to is no longer the import's alone."""
    # Leads are found afresh every night.
    theirs = Q(player__imported_by=undone) | Q(partner__imported_by=undone)
    Lead.objects.filter(theirs, state=Lead.State.OPEN).delete()
    players = Player.with_hidden.filter(imported_by=undone)
    relations: Any = Player._meta.get_fields(include_hidden=True)
    for relation in relations:
        model = relation.related_model
        is_its_own = model in (Participant, PlayerName) or (model and issubclass(model, DerivedRow))
        if relation.one_to_many and not is_its_own:
            players.filter(pk__in=model._base_manager.values(relation.field.name)).update(imported_by=None)
    players.exclude(merged_into=None, staff_account=None, tombstone="").update(imported_by=None)


def _hide_its_own_players(undone: MatchImport, touched: Touched) -> int:
    """Returns how many go. One who is in a match that stays now comes and goes with that match."""
    players = Player.with_hidden.filter(imported_by=undone)
    touched.players.update(players.values_list("pk", flat=True))
    lines = Participant.objects.filter(IsLive("match__imported_by"), player=OuterRef("pk"))
    players.filter(Exists(lines)).update(imported_by=Subquery(lines.values("match__imported_by")[:1]))
    _refresh_names(undone)
    return players.count()


def _show_its_players(undone: MatchImport, matches: QuerySet[Match]) -> None:
    """An import that came after it, and was undone too, may have taken over some of them."""
    lines = Participant.objects.filter(match__in=matches.filter(IsLive("imported_by")))
    Player.with_hidden.filter(pk__in=lines.values("account")).exclude(IsLive("imported_by")).update(
        imported_by=undone
    )


def _refresh_names(undone: MatchImport) -> None:
    named = PlayerName.with_hidden.filter(imported_by=undone).values_list("player", flat=True)
    record_names([], also=set(named))
