"""Which matches are rated, and the reason for each one that is not."""

from collections.abc import Container
from datetime import datetime
from enum import StrEnum
from typing import Any

import numpy as np

from ratings.core.records import TEAM_MODES, MatchRecord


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


def obstacles(
    *, voided: Any, rated_mode: Any, has_winner: Any, humans: Any, side_sizes: tuple[Any, Any], is_early: Any
) -> dict[Unrated, Any]:
    """Says whether each reason applies, to one match or to arrays of them. The first that does is given."""
    size_1, size_2 = side_sizes
    return {
        Unrated.VOIDED: voided,
        Unrated.MODE: np.logical_not(rated_mode),
        Unrated.NO_RESULT: np.logical_not(has_winner),
        Unrated.NO_HUMANS: (size_1 == 0) | (size_2 == 0) | (size_1 + size_2 < humans),
        Unrated.BEFORE_CUTOVER: is_early,
    }


def why_unrated(
    match: MatchRecord, cutover: datetime | None = None, rated_modes: Container[str] = TEAM_MODES
) -> Unrated | None:
    teams = [human.team for human in match.humans]
    found = obstacles(
        voided=match.voided,
        rated_mode=match.mode in rated_modes,
        has_winner=match.winner is not None,
        humans=len(teams),
        side_sizes=(teams.count(1), teams.count(2)),
        is_early=cutover is not None and match.played_at < cutover,
    )
    return next((reason for reason, applies in found.items() if applies), None)
