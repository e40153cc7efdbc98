"""Who is known to belong to which match id."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from operator import itemgetter
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from more_itertools import map_reduce

from elefrac_admin.db.prepared import prepared
from matchmaking.core.filing import LONGEST_MATCH, Fit, Roster, compare
from matchmaking.core.sources import TOLD_EARLY_BY
from matchmaking.lobbies.game import lobbies_without_result
from matchmaking.models import Lobby, Pickup, ReceivedResult
from ratings.core.reports import MatchReport
from ratings.models import Match, Participant
from ratings.players.identities import kept_ids


def lobby_rosters(match_ids: list[str]) -> dict[str, Roster]:
    """Gives each lobby's roster as it stands now, after any changes."""
    rows = _members_of_lobbies(match_ids)
    cancelled = {match_id for match_id, *_, is_cancelled in rows if is_cancelled}
    rosters = _grouped(row[:4] for row in rows)
    return {id_: roster._replace(is_cancelled=id_ in cancelled) for id_, roster in rosters.items()}


def rosters_of(match_ids: Iterable[str]) -> dict[str, Roster]:
    """Where there is a lobby, it says who belongs; otherwise the stored match does."""
    wanted = list(match_ids)
    if not wanted:
        return {}
    stored = _matches_called(wanted)
    lines = Participant.objects.filter(match__among=[key for key, _, _ in stored])
    fields = ("match__external_id", "match__mode", "match__played_at", "player__external_id")
    rosters = _grouped(lines.values_list(*fields) if stored else ()) | lobby_rosters(wanted)
    decided = {match_id for _, match_id, has_result in stored if has_result}
    return {match_id: roster._replace(has_result=match_id in decided) for match_id, roster in rosters.items()}


def waiting_rosters(between: tuple[datetime, datetime] | None = None) -> list[Roster]:
    """The lobbies and stored rosters that still lack a result."""
    lobbies, matches = lobbies_without_result(), Match.objects.filter(has_result=False)
    if between:
        lobbies, matches = lobbies.filter(formed_at__range=between), matches.filter(played_at__range=between)
    ids = {*lobbies.values_list("external_id", flat=True), *matches.values_list("external_id", flat=True)}
    return [roster for roster in rosters_of(ids).values() if not roster.is_cancelled]


def games_started_here(report: MatchReport) -> list[Roster]:
    """Finds the games of a queue or a moderator that this scoreboard tells of, though it has another id.

    Each has just these players, and had begun when it ended. Nobody had named its winner well before that.
    """
    earliest = report.played_at - LONGEST_MATCH
    ids = _begun_here(report.mode, earliest, report.played_at) if report.has_result else []
    if not ids or report.match_id in ids:
        return []
    over = Match.objects.filter(external_id__among=ids, has_result=True)
    has_scoreboard = ReceivedResult.objects.filter(filed_under=OuterRef("external_id"), is_winner_only=False)
    over = over.filter(Q(played_at__lt=report.played_at - TOLD_EARLY_BY) | Q(Exists(has_scoreboard)))
    rosters = rosters_of(set(ids).difference(over.values_list("external_id", flat=True)))
    fitting = (roster for roster in rosters.values() if compare(report, roster).fit == Fit.EXACT)
    return sorted(fitting, key=lambda roster: not roster.has_result)


def _grouped(rows: Iterable[tuple[str, str, datetime, str | None]]) -> dict[str, Roster]:
    players = defaultdict(list)
    for match_id, mode, at, player_id in rows:
        players[match_id, mode, at].append(player_id)
    groups = _merged_ids() if players else {}
    return {
        key[0]: Roster(
            *key, frozenset(filter(None, ids)), False, frozenset(a for i in ids for a in groups.get(i, ()))
        )
        for key, ids in players.items()
    }


def _merged_ids() -> dict[str | None, list[str]]:
    """Maps each id in a merge to all of that person's ids."""
    people = map_reduce(kept_ids().items(), itemgetter(1), itemgetter(0))
    return {one: [kept, *aliases] for kept, aliases in people.items() for one in (kept, *aliases)}


@prepared
def _members_of_lobbies(match_ids: Collection[str]) -> QuerySet[Lobby, Any]:
    fields = ("external_id", "mode", "formed_at", "parties__members__external_id", "cancelled")
    return Lobby.objects.filter(external_id__among=match_ids).values_list(*fields)


@prepared
def _matches_called(match_ids: Collection[str]) -> QuerySet[Match, tuple[int, str, bool]]:
    return Match.objects.filter(external_id__among=match_ids).values_list("pk", "external_id", "has_result")


@prepared
def _begun_here(mode: str, earliest: datetime, latest: datetime) -> QuerySet[Lobby, str]:
    is_ours = Q(server=None) | Exists(Pickup.objects.filter(lobby=OuterRef("pk")))
    begun = Lobby.objects.filter(is_ours, formed_at__range=(earliest, latest), mode=mode, cancelled=False)
    return begun.values_list("external_id", flat=True)
