"""Reasons to hold a scoreboard that is well formed, or to warn of it, wherever it would be filed."""

from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import QuerySet

from elefrac_admin.db.prepared import prepared
from elefrac_admin.rounded_ids import bounds_of_originals, is_scientific, likely_player, originals
from elefrac_admin.wording import span
from matchmaking.core.filing import Hold
from matchmaking.core.repeats import game_of
from matchmaking.lobbies.game import lobby_called
from matchmaking.models import ReceivedResult
from ratings.core.records import SIDES, has_sides
from ratings.core.reports import FURTHEST_AHEAD, MatchReport
from ratings.matches.storing import as_reported
from ratings.models import Generation, Match, Participant, Player
from ratings.players.identities import kept_ids, known_people

MOST_IDS_COMPARED = 1000


class Doubt(NamedTuple):
    hold: Hold
    explanation: str


def doubt_about(result: ReceivedResult) -> Doubt | None:
    report = result.report
    if report.played_at - result.received_at > FURTHEST_AHEAD:
        return Doubt(
            Hold.FUTURE, f"It is dated {span(result.received_at, report.played_at)} after it arrived."
        )
    if explanation := _rounded_id_in(report):
        return Doubt(Hold.ROUNDED_ID, explanation)
    if twin := stored_twin(report):
        return Doubt(Hold.REPEAT, f"{twin} has the same time, players, sides and result.")
    return None


def stored_twin(report: MatchReport) -> str | None:
    """The id of another match that is this same game."""
    keys = [key for key, match_id in _results_at(report.played_at) if match_id != report.match_id]
    if not (keys and report.has_result):
        return None
    kept = kept_ids()
    game = game_of(report, kept)
    for other in as_reported(_with_any_of(report, keys).order_by("pk")):
        # An edit may have changed the stored sides or result, but not the fingerprint.
        if other.fingerprint() == report.fingerprint() or game_of(other, kept) == game:
            return other.match_id
    return None


@prepared
def _results_at(moment: datetime) -> QuerySet[Match, tuple[int, str]]:
    return Match.objects.filter(played_at=moment, has_result=True).values_list("pk", "external_id")


def _with_any_of(report: MatchReport, matches: list[int]) -> QuerySet[Match]:
    people = known_people(line.player_id for line in report.humans).values()
    lines = Participant.objects.filter(match__among=matches, player__among=people)
    return Match.objects.filter(pk__in=lines.values("match"))


def _rounded_id_in(report: MatchReport) -> str:
    listed = [line.player_id for line in report.humans]
    for player_id in listed:
        bounds = bounds_of_originals(player_id)
        if not bounds:
            continue
        near = Player.objects.filter(external_id__range=bounds).values_list("external_id", flat=True)
        # Someone who is on the scoreboard under their whole id is not this player.
        found = [other for other in originals(player_id, near[:MOST_IDS_COMPARED]) if other not in listed]
        if is_scientific(player_id) or (found and not _has_played(player_id)):
            return f"The id {player_id} looks rounded{f': {likely_player(found)}' if found else ''}."
    return ""


def _has_played(player_id: str) -> bool:
    """An account alone proves nothing, because a lobby opens one for any id."""
    return Participant.objects.filter(player__among=known_people([player_id]).values()).exists()


TOLERATED = timedelta(minutes=5)


def clock_error(match_id: str, played_at: datetime, received_at: datetime) -> str:
    """Says what shows that the clock is off, if anything. A merely old result may be from a backlog."""
    if played_at - received_at > TOLERATED:
        return f"{span(received_at, played_at)} after it arrived"
    if (lobby := lobby_called(match_id)) and lobby.formed_at - played_at > TOLERATED:
        return f"{span(played_at, lobby.formed_at)} before its lobby was formed"
    return ""


def about_a_side_that_left(report: MatchReport) -> str:
    sides = [[line.left for line in report.humans if line.team == side] for side in SIDES]
    return about_leavers(sides) if report.has_result and has_sides(report.mode) else ""


def about_leavers(sides: list[list[bool]]) -> str:
    """Warns if a whole side is marked as having left. Each side says, for each player, whether they are."""
    for side, left in zip(SIDES, sides, strict=True):
        if left and all(left):
            effect = ""
            if Generation.live().model.weighs_by_those_who_stayed:
                effect = ", so the rules give this game no weight, and the winners get nothing"
            return (
                f"all of side {side} is marked as having quit{effect}. "
                "A surrender is a loss, not leaving: for that, give the winner and mark nobody"
            )
    return ""
