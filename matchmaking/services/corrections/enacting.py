"""Brings the stored matches and accounts into line with the corrections in force.

Each function starts again from what was reported, so applying and undoing are the same step, and
their order cannot matter. Everything here runs under `ratings_lock`.
"""

from collections.abc import Collection
from typing import Any

from django.db.models import Min, QuerySet

from matchmaking.services.corrections.withdrawing import restore, withdraw
from ratings.core.records import result_for
from ratings.models import CarriedRating, Correction, Match, MatchImport, Participant, Player
from ratings.services.facts.changes import Touched
from ratings.services.facts.reading import PERSON
from ratings.services.facts.voids import refresh_voids, touch_matches
from ratings.services.kills.feeds import choose_feeds

Kind = Correction.Kind
EDITABLE = ("team", "left", "exiles", "assists", "times_exiled", "damage")


def enact(correction: Correction) -> tuple[Touched, list[str]]:
    """Call it once the correction's new state is saved. It also says what it does besides rating."""
    touched, side_effects = Touched(took_back_a_result=True), []
    touched.players |= {player.person_key for player in (correction.player, correction.dropped) if player}
    match correction.kind:
        case Kind.ADJUST:
            touched.reach_back_to(correction.since)
        case Kind.MERGE:
            _refresh_aliases(touched)
        case Kind.EDIT:
            for match in Match.objects.filter(external_id=correction.match_id):
                _refresh_edits(match, touched)
        case Kind.CARRY:
            _touch_carried(correction.carried_ratings.all(), touched)
        case Kind.WITHDRAW if correction.match_import:
            is_applied = correction.state == Correction.State.APPLIED
            side_effects = (withdraw if is_applied else restore)(correction.match_import, touched)
            refresh_edits_of(correction.match_import, touched)
        case Kind.KILLS:
            fed = Match.objects.filter(kill_feeds__correction=correction)
            choose_feeds(list(fed.values_list("pk", flat=True)))
    refresh_voids(touched)
    return touched, side_effects


def refresh_edits_of(source: MatchImport, touched: Touched) -> None:
    """An edit outlives the undoing of an import, and holds again when the same game comes back."""
    edited = Correction.objects.filter(kind=Kind.EDIT).values("match_id")
    for match in Match.objects.filter(imported_by=source, external_id__in=edited):
        _refresh_edits(match, touched)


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


def _refresh_edits(match: Match, touched: Touched) -> None:
    lines = list(match.participants.all())
    reported = match.before_edits or {
        "winner": match.winner,
        "has_result": match.has_result,
        "lines": {
            str(line.pk): {name: getattr(line, name) for name in (*EDITABLE, "result")} for line in lines
        },
    }
    in_force = Correction.objects.in_force(Kind.EDIT).filter(match_id=match.external_id)
    edits = [
        edit.changes for edit in in_force if edit.changes.get("of", match.fingerprint) == match.fingerprint
    ]

    match.winner = next((edit["winner"] for edit in reversed(edits) if "winner" in edit), reported["winner"])
    match.has_result = reported["has_result"] or match.winner is not None
    details = [edit.get("details", {}) for edit in edits]
    for name, value in _late_values(match, reported.setdefault("details", {}), details).items():
        setattr(match, name, value)
    for line in lines:
        own = [edit.get("lines", {}).get(str(line.account_id), {}) for edit in edits]
        values: dict[str, Any] = dict(reported["lines"][str(line.pk)])
        for edited in own:
            values |= edited
        scores = [{"score": edited["score"]} for edited in own if "score" in edited]
        values |= _late_values(line, reported.setdefault("scores", {}).setdefault(str(line.pk), {}), scores)
        if edits and match.winner is not None and values["team"]:
            values["result"] = result_for(values["team"], match.winner)
        Participant.objects.filter(pk=line.pk).update(**values)
    match.before_edits = reported if edits else None
    match.save()
    touch_matches([match.pk], touched)


def _late_values(row: object, reported: dict[str, Any], edits: list[dict[str, Any]]) -> dict[str, Any]:
    """Returns what to store. A score may come later, so `reported` holds one only while it is edited."""
    edited = {name: value for edit in edits for name, value in edit.items()}
    undone = {name: reported.pop(name) for name in reported.keys() - edited.keys()}
    for name in edited:
        reported.setdefault(name, getattr(row, name))
    return undone | edited
