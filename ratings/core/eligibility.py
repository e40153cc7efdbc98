"""Which matches are rated, and the reason for each one that is not."""

from datetime import datetime
from enum import StrEnum

from ratings.core.records import SIDES, TEAM_MODES, MatchRecord


class Unrated(StrEnum):
    VOIDED = "voided"
    MODE = "mode"
    NO_RESULT = "no_result"
    NO_HUMANS = "no_humans"
    BEFORE_CUTOVER = "before_cutover"

    @property
    def label(self) -> str:
        return {
            Unrated.VOIDED: "Voided",
            Unrated.MODE: "Not a rated mode",
            Unrated.NO_RESULT: "No result yet",
            Unrated.NO_HUMANS: "A side had no human",
            Unrated.BEFORE_CUTOVER: "Played before the cutover",
        }[self]


def why_unrated(match: MatchRecord, cutover: datetime | None = None) -> Unrated | None:
    if match.voided:
        return Unrated.VOIDED
    if match.mode not in TEAM_MODES:
        return Unrated.MODE
    if match.winner is None:
        return Unrated.NO_RESULT
    if {human.team for human in match.humans} != set(SIDES):
        return Unrated.NO_HUMANS
    if cutover is not None and match.played_at < cutover:
        return Unrated.BEFORE_CUTOVER
    return None
