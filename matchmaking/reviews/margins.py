"""How one-sided a game was, beside others of its mode and map."""

from typing import NamedTuple

from django.db.models import F

from ratings.core.records import Winner
from ratings.models import Match

MATCHES_COMPARED, LEAST_COMPARED = 2000, 10
ROUT_IS_WIDER_THAN = 0.9
# With too few games to compare, it is a rout if the losers got no more than this share of the winners' score.
LOSERS_SHARE_IN_A_ROUT = 0.25


class Margin(NamedTuple):
    sentence: str = ""
    is_rout: bool = False


def margin_of(match: Match) -> Margin:
    lead = match.lead
    if lead is None or match.winner is None:
        return Margin()
    if match.winner != (Winner.SIDE_1 if lead > 0 else Winner.SIDE_2 if lead < 0 else Winner.DRAW):
        return Margin(f"The score, {match.score_line}, disagrees with the result, as after a forfeit.")
    latest = Match.objects.filter(mode=match.mode, voided=False).exclude(pk=match.pk).order_by("-played_at")
    rows = latest.values_list("map", F("team_1_score") - F("team_2_score"))[:MATCHES_COMPARED]
    others = [(name, abs(other)) for name, other in rows if other is not None]
    on_map = [row for row in others if match.map and row[0].casefold() == match.map.casefold()]
    compared, where = (on_map, f" on {match.map}") if len(on_map) >= LEAST_COMPARED else (others, "")
    if len(compared) < LEAST_COMPARED:
        low, high = sorted((match.team_1_score or 0, match.team_2_score or 0))
        is_rout = high > 1 and low <= LOSERS_SHARE_IN_A_ROUT * high
        return Margin(
            f"It ended {match.score_line}. Too few other games have a score to compare that with.", is_rout
        )

    narrower = sum(margin < abs(lead) for _, margin in compared) / len(compared)
    wider = sum(margin > abs(lead) for _, margin in compared) / len(compared)
    how = f"more one-sided than {narrower:.0%}" if narrower > wider else f"closer than {wider:.0%}"
    games = f"{len(compared):,} other {match.get_mode_display()} games{where}"
    return Margin(f"At {match.score_line}, it was {how} of {games}.", narrower >= ROUT_IS_WIDER_THAN)
