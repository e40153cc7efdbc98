"""Takes a whole import back. Everything here runs under `ratings_lock`.

Its rows stop counting as sources, and its matches are worked out again. A match that nothing else has told
of is only hidden, so it stays as it was reported, and gives up its id when another match needs it.
"""

from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery

from elefrac_admin.db.bulk import update_rows
from elefrac_admin.wording import counted, named_in_notes, some_of
from matchmaking.core.filing import Hold
from matchmaking.models import Case, Lead, MatchSource, ReceivedResult
from matchmaking.results.filing import set_aside, settle
from matchmaking.results.releasing import about_filed, file_what_was_held
from matchmaking.results.states import Status
from matchmaking.sources.reading import counting, has_sources_on_record, recorded_sources
from matchmaking.sources.working_out import record_sources
from ratings.kills.feeds import release_feeds
from ratings.ledger.changes import Touched
from ratings.models import (
    CarriedRating,
    Correction,
    ImportedDiscordId,
    IsLive,
    Kill,
    Match,
    MatchImport,
    Participant,
    Player,
    PlayerName,
)
from ratings.models.derived import DerivedRow
from ratings.modes.uses import pass_on_modes
from ratings.players.imported_details import refresh_details

_FOLLOW_AN_IMPORT = (Participant, PlayerName, ImportedDiscordId, CarriedRating)


def withdraw(undone: MatchImport, touched: Touched) -> list[str]:
    """Returns, in sentences, what it touches besides ratings."""
    told_of = Match.objects.filter(Q(imported_by=undone) | Q(pk__in=undone.match_sources.values("match")))
    notes, match_ids = about_its_matches(told_of), list(told_of.values_list("external_id", flat=True))
    _pass_on_repeated_matches(undone)
    _pass_on_results(undone)
    is_reported = Exists(ReceivedResult.objects.filter(filed_under=OuterRef("external_id")))
    shared = list(told_of.filter(has_sources_on_record() | Q(is_reported, imported_by=undone)))
    record_sources(shared)
    its_own = Match.objects.filter(~has_sources_on_record(), imported_by=undone)
    touch_whole(its_own, touched)
    release_feeds(list(its_own.filter(kill_feeds__isnull=False)))
    _keep_players_in_use(undone)

    undone.state = MatchImport.State.WITHDRAWN
    undone.save()
    strays = _set_strays_aside(shared)
    settle(shared, touched)
    staying = Match.objects.filter(external_id__among=match_ids)
    kept_results = list(staying.filter(has_result=True).values_list("external_id", flat=True))
    withdrawn = len(match_ids) - staying.count()
    rosters = staying.filter(has_result=False, pk__among=[m.pk for m in shared if m.has_result]).count()
    filed = file_what_was_held(touched, under=match_ids + strays, because=[Hold.REPEAT])
    carried = Player.with_hidden.filter(Exists(_carried_ratings()), imported_by=undone).count()
    players = _hide_its_own_players(undone, touched)

    summary = f"It withdraws {counted(withdrawn, 'match', 'matches')} and {counted(players, 'player')}"
    summary += f", and puts back {counted(rosters, 'roster')}." if rosters else "."
    if modes := pass_on_modes(undone):
        notes.append(f"Modes that it added, and that go with it: {some_of(modes)}.")
    if carried:
        notes.append(f"Players who stay, because ratings were carried over for them: {carried:,}.")
    if kept_results:
        notes.append(f"Matches that stay, because something else gives them too: {some_of(kept_results)}.")
    return [summary, *notes, *about_filed(filed)]


def withdraw_players(undone: MatchImport, touched: Touched) -> int:
    """This is for an import of ratings, which has no matches. Returns how many players go."""
    _keep_players_in_use(undone)
    undone.state = MatchImport.State.WITHDRAWN
    undone.save()
    return _hide_its_own_players(undone, touched)


def touch_whole(matches: QuerySet[Match], touched: Touched) -> None:
    keys = set(matches.values_list("pk", flat=True))
    touched.added |= keys
    touched.matches += keys.difference(touched.matches)
    touched.reach_players_of(matches)


def about_its_matches(matches: QuerySet[Match]) -> list[str]:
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


def change_places(repeats: QuerySet[MatchSource]) -> None:
    """Each repeating import gets the match, and the import that had it becomes the one that repeats it."""
    rows = list(repeats.values_list("pk", "match_import", "match", "match__imported_by"))
    update_rows(Match, ["imported_by"], [(repeater, match) for _, repeater, match, _ in rows])
    update_rows(MatchSource, ["match_import"], [(holder, key) for key, _, _, holder in rows])


def _pass_on_repeated_matches(undone: MatchImport) -> None:
    """A match that another import repeats becomes that one's."""
    repeats = MatchSource.objects.filter(
        IsLive("match_import"), record__isnull=True, match__imported_by=undone
    )
    for heir in MatchImport.objects.filter(pk__in=repeats.values("match_import")).order_by("pk"):
        change_places(repeats.filter(match_import=heir))


def _set_strays_aside(matches: list[Match]) -> list[str]:
    """A result that came under another id was filed here only as a copy. Returns the ids to try again."""
    ids = []
    for match, sources in recorded_sources(matches).items():
        left = [source for source in counting(sources) if source.report.has_result]
        copies = [s.result for s in left if s.result and s.result.status == Status.DUPLICATE]
        if len(copies) == len(left) and all(copy.claimed_id != match.external_id for copy in copies):
            ids += [result.claimed_id for result in set_aside(match, left, Hold.NO_FIT)]
    return ids


def _pass_on_results(undone: MatchImport) -> None:
    """A scoreboard stays in the inbox if another import has it too."""
    others = MatchSource.objects.filter(IsLive("match_import"), result=OuterRef("pk")).exclude(
        match_import=undone
    )
    theirs = ReceivedResult.objects.filter(Exists(others), imported_by=undone)
    theirs.update(imported_by=Subquery(others.values("match_import")[:1]))


def _keep_players_in_use(undone: MatchImport) -> None:
    """A player whom anything but a match or a carried rating refers to is no longer the import's alone."""
    # Leads are found afresh every night.
    theirs = Q(player__imported_by=undone) | Q(partner__imported_by=undone)
    Lead.objects.filter(theirs, state=Lead.State.OPEN).delete()
    players = Player.with_hidden.filter(imported_by=undone)
    relations: Any = Player._meta.get_fields(include_hidden=True)
    for relation in relations:
        model = relation.related_model
        is_its_own = model in _FOLLOW_AN_IMPORT or (model and issubclass(model, DerivedRow))
        if relation.one_to_many and not is_its_own:
            players.filter(pk__in=model._base_manager.values(relation.field.name)).update(imported_by=None)
    players.exclude(merged_into=None, staff_account=None, tombstone="").update(imported_by=None)


def _hide_its_own_players(undone: MatchImport, touched: Touched) -> int:
    """Returns how many go. One who still has a match or a carried rating now comes and goes with that."""
    players = Player.with_hidden.filter(imported_by=undone)
    touched.players.update(players.values_list("pk", flat=True))
    lines = Participant.objects.filter(IsLive("match__imported_by"), player=OuterRef("pk"))
    players.filter(Exists(lines)).update(imported_by=Subquery(lines.values("match__imported_by")[:1]))
    carried = _carried_ratings()
    players.filter(Exists(carried)).update(
        imported_by=Subquery(carried.values("correction__ratings_import")[:1])
    )
    refresh_details(undone)
    return players.count()


def _carried_ratings() -> QuerySet[CarriedRating]:
    return CarriedRating.objects.in_force().filter(player=OuterRef("pk"))
