"""Tells when two reports under different ids are of one game."""

from collections.abc import Hashable, Mapping

from ratings.core.records import SIDES, has_sides
from ratings.core.reports import MatchReport


def game_of(report: MatchReport, kept_ids: Mapping[str, str]) -> Hashable:
    """Identifies a game by its time, players, sides and result, whichever side is called the first.

    `kept_ids` gives the id that each merged one stands for.
    """
    people = [
        (kept_ids.get(line.player_id, line.player_id), line) for line in report.lines if not line.is_bot
    ]
    if not has_sides(report.mode):
        return report.played_at, frozenset((who, line.placement, line.result) for who, line in people)
    winner = report.winner
    sides = ((frozenset(who for who, line in people if line.team == side), side == winner) for side in SIDES)
    return report.played_at, frozenset(sides)
