"""Takes a whole import back, and puts it back again. Everything here runs under `ratings_lock`.

What the import added is only hidden, so it stays as it was reported. A hidden match gives up its id when
another match needs it.
"""

from typing import Any

from django.db.models import Count, QuerySet

from elefrac_admin.db.bulk import update_rows
from elefrac_admin.errors import Refusal
from elefrac_admin.web.formats import counted, named_in_notes
from ratings.models import Correction, IsLive, Kill, Match, MatchImport, Participant, Player, PlayerName
from ratings.models.derived import DerivedRow
from ratings.services.facts.changes import Touched
from ratings.services.facts.details import Filling, fill_in
from ratings.services.facts.versions import free_ids, swap_versions
from ratings.services.kills.feeds import attach_waiting_feeds, release_feeds
from ratings.services.players.accounts import record_names
from ratings.signals import withdrawing


def withdraw(source: MatchImport, touched: Touched) -> list[str]:
    """Returns, in sentences, what it touches besides ratings."""
    added = Match.objects.filter(imported_by=source)
    changed = Match.objects.filter(pk__in=source.changes.values("match_key"))
    answers = withdrawing.send(MatchImport, source=source, matches=added | changed)
    notes = [note for _, found in answers for note in found or ()] + _about(added | changed)
    _touch(added, touched)
    release_feeds(list(added.filter(kill_feeds__isnull=False)))
    source.state = MatchImport.State.WITHDRAWN
    source.save()
    rosters = _swap_changes(source, touched)
    _keep_players_in_use(source)

    players = Player.with_hidden.filter(imported_by=source)
    touched.players.update(players.values_list("pk", flat=True))
    _refresh_names(source)
    summary = (
        f"It withdraws {counted(len(touched.added), 'match', 'matches')} and "
        f"{counted(players.count(), 'player')}"
    )
    return [summary + (f", and puts back {counted(rosters, 'roster')}." if rosters else "."), *notes]


def restore(source: MatchImport, touched: Touched) -> list[str]:
    hidden = Match.with_hidden.filter(imported_by=source)
    freed = dict(hidden.exclude(freed_id="").values_list("pk", "freed_id"))
    if taken := Match.objects.filter(external_id__among=freed.values()).first():
        raise Refusal(f"{taken} has been stored again since. Undo what stored it first.")
    lines = Participant.objects.filter(match__imported_by=source, player__isnull=False)
    if twice := lines.values_list("match__external_id", "player").annotate(n=Count("pk")).filter(n__gt=1)[:1]:
        raise Refusal(f"{twice[0][0]} holds two accounts that have been merged since. Undo the merge first.")
    free_ids(list(Match.with_hidden.filter(external_id__among=freed.values())))
    update_rows(Match, ["external_id", "freed_id"], [(match_id, "", key) for key, match_id in freed.items()])
    source.state = MatchImport.State.LIVE
    source.save()
    _swap_changes(source, touched)

    # An import that came after it, and was undone too, may have taken over some of its players.
    in_its_matches = Participant.objects.filter(match__in=touched.matches).values("account")
    theirs = Player.with_hidden.filter(pk__in=lines.values("account").union(in_its_matches))
    theirs.exclude(IsLive("imported_by")).update(imported_by=source)
    added = Match.objects.filter(imported_by=source)
    _touch(added, touched)
    _refresh_names(source)
    attach_waiting_feeds()
    return [f"It puts back {counted(len(touched.added), 'match', 'matches')}.", *_about(added)]


def _touch(matches: QuerySet[Match], touched: Touched) -> None:
    touched.added.update(matches.values_list("pk", flat=True))
    touched.matches += touched.added
    touched.reach_players_of(matches)


def _about(matches: QuerySet[Match]) -> list[str]:
    kinds = (Correction.Kind.VOID, Correction.Kind.EDIT, Correction.Kind.KILLS)
    corrections = Correction.objects.in_force(*kinds).filter(match_id__in=matches.values("external_id"))
    kills = Kill.objects.filter(feed__match__in=matches, feed__in_force=True)
    kills_by_match = kills.values_list("feed__match__external_id").annotate(Count("pk"))
    corrected = list(map(str, corrections))
    with_kills = [f"{match_id} ({counted(count, 'kill')})" for match_id, count in kills_by_match]
    return named_in_notes(
        {
            "These corrections are about its matches, and hold for any that are stored again": corrected,
            "These matches have kills, which count only while their match is stored": with_kills,
        }
    )


def _swap_changes(source: MatchImport, touched: Touched) -> int:
    """Returns how many matches changed between a roster and a result."""
    changes = list(source.changes.all())
    keys = [change.match_key for change in changes]
    fingerprints = dict(Match.objects.filter(pk__among=keys).values_list("pk", "fingerprint"))
    unchanged_since = [
        change for change in changes if fingerprints.get(change.match_key) == change.fingerprint
    ]
    fillings = [Filling(*change.filled) for change in unchanged_since if change.filled]
    fill_in(fillings, touched, take_back=source.state == MatchImport.State.WITHDRAWN)
    swapped = [change for change in unchanged_since if change.other_version]
    swap_versions(swapped, touched)
    return len(swapped)


def _keep_players_in_use(source: MatchImport) -> None:
    """A player whom anything else refers to is no longer the import's alone."""
    players = Player.with_hidden.filter(imported_by=source)
    in_other_matches = Participant.objects.filter(IsLive("match__imported_by"))
    uses: list[Any] = [in_other_matches.values("player"), in_other_matches.values("account")]
    relations: Any = Player._meta.get_fields(include_hidden=True)
    for relation in relations:
        model = relation.related_model
        is_its_own = model in (Participant, PlayerName) or (model and issubclass(model, DerivedRow))
        if relation.one_to_many and not is_its_own:
            uses.append(model._base_manager.values(relation.field.name))
    for use in uses:
        players.filter(pk__in=use).update(imported_by=None)
    players.exclude(merged_into=None, staff_account=None, tombstone="").update(imported_by=None)


def _refresh_names(source: MatchImport) -> None:
    named = PlayerName.with_hidden.filter(imported_by=source).values_list("player", flat=True)
    record_names([], also=set(named))
