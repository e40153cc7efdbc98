"""Brings the stored matches and accounts into line with the corrections in force.

Each function starts again from the sources, so applying and undoing are the same step, and their order
cannot matter. Everything here runs under `ratings_lock`.
"""

from collections.abc import Collection
from typing import Any

from django.db.models import Min, Q, QuerySet

from matchmaking.core.filing import Hold
from matchmaking.corrections.withdrawing import about_filed, restore, withdraw
from matchmaking.results.filing import settle
from matchmaking.results.releasing import file_what_was_held
from matchmaking.sources.describing import changes_due
from matchmaking.sources.reading import has_sources_on_record
from matchmaking.sources.returning import reclaim_ids
from matchmaking.sources.working_out import record_sources, work_out_again
from ratings.kills.feeds import choose_feeds
from ratings.ledger.changes import Touched
from ratings.ledger.facts import PERSON
from ratings.matches.voids import refresh_voids, touch_matches
from ratings.models import CarriedRating, Correction, IsLive, Match, Participant, Player

Kind = Correction.Kind


def enact(correction: Correction) -> tuple[Touched, list[str]]:
    """Call it once the correction's new state is saved. It also says what it does besides rating."""
    touched, side_effects = Touched(took_back_a_result=True), []
    is_applied = correction.state == Correction.State.APPLIED
    touched.players |= {player.person_key for player in (correction.player, correction.dropped) if player}
    match correction.kind:
        case Kind.ADJUST:
            touched.reach_back_to(correction.since)
        case Kind.MERGE:
            _refresh_aliases(touched)
            if not is_applied:
                side_effects = about_filed(file_what_was_held(touched, because=[Hold.MERGED]))
        case Kind.EDIT:
            matches = list(Match.objects.filter(external_id=correction.match_id))
            record_sources(matches)
            work_out_again(matches, touched)
            touch_matches([match.pk for match in matches], touched)
            if not is_applied:
                side_effects = about_filed(file_what_was_held(touched, under=[correction.match_id]))
        case Kind.REWORK:
            side_effects = _rework(correction.match_id, touched)
        case Kind.CARRY:
            _touch_carried(correction.carried_ratings.all(), touched)
        case Kind.WITHDRAW if correction.match_import:
            side_effects = (withdraw if is_applied else restore)(correction.match_import, touched)
        case Kind.KILLS:
            fed = Match.objects.filter(kill_feeds__correction=correction)
            choose_feeds(list(fed.values_list("pk", flat=True)))
    refresh_voids(touched)
    return touched, side_effects


def _rework(match_id: str, touched: Touched) -> list[str]:
    changes = changes_due(match_id)
    under_its_id = Match.with_hidden.filter(Q(external_id=match_id) | Q(freed_id=match_id))
    reclaim_ids(under_its_id.filter(has_sources_on_record()).exclude(IsLive("imported_by")))
    matches = list(under_its_id)
    record_sources(matches)
    settle(matches, touched)
    touch_matches([match.pk for match in matches], touched)
    return changes


def _refresh_aliases(touched: Touched) -> None:
    kept_for = dict(Correction.objects.in_force(Kind.MERGE).values_list("dropped", "player"))
    stored = dict(Player.objects.filter(merged_into__isnull=False).values_list("pk", "merged_into"))
    for account in {*kept_for, *stored}:
        person = account
        while person in kept_for:
            person = kept_for[person]
        if person != stored.get(account, account):
            Player.objects.filter(pk=account).update(merged_into=None if person == account else person)
            lines = Participant.objects.filter(player=stored.get(account, account), account=account)
            touched.players |= {account, person, stored.get(account, account)}
            matches = list(lines.values_list("match", flat=True))
            lines.update(player=person)
            touch_matches(matches, touched)
            # Its adjustments change hands too, and one may be older than all of its matches.
            adjustments = Correction.objects.in_force(Kind.ADJUST).filter(player=account)
            touched.reach_back_to(adjustments.aggregate(first=Min("since"))["first"])
            carried = CarriedRating.objects.in_force().filter(player=account)
            _touch_carried(carried, touched, also={person, stored.get(account, account)})


def _touch_carried(carried: QuerySet[CarriedRating], touched: Touched, also: Collection[int] = ()) -> None:
    rows: Any = list(carried.values_list(PERSON, "at"))
    people = {person for person, _ in rows}.union(also)
    touched.players |= people
    touched.reach_back_to(min((at for _, at in rows if at), default=None))
    if any(at is None for _, at in rows):
        theirs = Match.objects.filter(participants__player__among=people)
        touched.reach_back_to(theirs.aggregate(first=Min("played_at"))["first"])
