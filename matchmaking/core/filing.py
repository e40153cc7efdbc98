"""Which match a scoreboard belongs to.

1. It stays under the id it came with, if that id is unknown or its roster fits.
2. Otherwise it is refiled, if exactly one lobby that waits for a result fits it best.
3. Otherwise it is held for an admin. Nothing is guessed.

Before that, `results/intake.py` looks for a game of the same players that a queue or a moderator started.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from datetime import datetime, timedelta
from enum import IntEnum, StrEnum
from operator import attrgetter
from typing import NamedTuple

from ratings.core.reports import MatchReport

LONGEST_MATCH = timedelta(hours=2)
CLOCK_SLACK = timedelta(minutes=1)


class Roster(NamedTuple):
    """Who is known to belong to a match id, from its lobby or from what is stored under it."""

    match_id: str
    mode: str
    at: datetime
    players: frozenset[str]
    has_result: bool = False
    # Further ids of the same people, from merges.
    aliases: frozenset[str] = frozenset()
    is_cancelled: bool = False

    @classmethod
    def of(cls, report: MatchReport) -> "Roster":
        players = frozenset(line.player_id for line in report.humans)
        return cls(report.match_id, report.mode, report.played_at, players, report.has_result)


class Fit(IntEnum):
    NONE = 0
    LOOSE = 1
    EXACT = 2


class Hold(StrEnum):
    NO_FIT = "no_fit"
    AMBIGUOUS = "ambiguous"
    CONFLICT = "conflict"
    SHARED_ID = "shared_id"
    UNDONE = "undone"
    MERGED = "merged"
    CORRECTED = "corrected"
    FLAWED = "flawed"
    FUTURE = "future"
    REPEAT = "repeat"
    ROUNDED_ID = "rounded_id"
    CANCELLED = "cancelled"
    TAKEN_BACK = "taken_back"

    @property
    def label(self) -> str:
        return {
            Hold.NO_FIT: "Does not fit its lobby",
            Hold.AMBIGUOUS: "Could belong to more than one match",
            Hold.CONFLICT: "Its match has a different result",
            Hold.SHARED_ID: "Shares its id with another game",
            Hold.CORRECTED: "Its match has been edited by hand",
            Hold.MERGED: "Holds two accounts that were merged",
            Hold.UNDONE: "Put back by an admin",
            Hold.FLAWED: "Has a flaw to mend",
            Hold.FUTURE: "Dated in the future",
            Hold.REPEAT: "Repeats a stored game",
            Hold.ROUNDED_ID: "Holds a rounded id",
            Hold.CANCELLED: "Its lobby was cancelled",
            Hold.TAKEN_BACK: "Taken back by whoever entered it",
        }[self]


# These are about the scoreboard itself, so finding it a match settles none of them.
DOUBTS = frozenset({Hold.FLAWED, Hold.FUTURE, Hold.REPEAT, Hold.ROUNDED_ID})


class Candidate(NamedTuple):
    """A scoreboard set against one roster. Those who are flagged as late joiners are no strangers."""

    roster: Roster
    shared: int
    strangers: int
    same_mode: bool
    age: timedelta

    @property
    def absent(self) -> int:
        return len(self.roster.players) - self.shared

    @property
    def in_time(self) -> bool:
        return -CLOCK_SLACK <= self.age <= LONGEST_MATCH

    @property
    def fit(self) -> Fit:
        """Loose allows for players who left or came unreported, as long as most of the lobby is there."""
        if not (self.same_mode and self.shared):
            return Fit.NONE
        if not (self.absent or self.strangers):
            return Fit.EXACT
        only_arrivals, only_leavers = not self.absent, not self.strangers and self.shared >= self.absent
        mostly_the_same = self.shared > max(self.absent, self.strangers)
        return Fit.LOOSE if only_arrivals or only_leavers or mostly_the_same else Fit.NONE

    @property
    def reason(self) -> str:
        parts = [f"{self.shared} of its {len(self.roster.players)} players are on the scoreboard"]
        if self.strangers:
            parts.append(f"with {self.strangers} from outside it")
        if not self.same_mode:
            parts.append("but the mode differs")
        minutes = round(abs(self.age) / timedelta(minutes=1))
        span = f"{minutes} min" if minutes < 180 else f"{minutes // 60} h"
        when = "after" if self.age.days < 0 else "before"
        return f"{', '.join(parts)}. It dates from {span} {when} the game ended."


class Waiting:
    """Rosters without a result, by time."""

    def __init__(self, rosters: Iterable[Roster]) -> None:
        self._rosters = sorted(rosters, key=attrgetter("at"))

    def before(self, played_at: datetime) -> list[Roster]:
        first = bisect_left(self._rosters, played_at - LONGEST_MATCH, key=attrgetter("at"))
        return self._rosters[
            first : bisect_right(self._rosters, played_at + CLOCK_SLACK, key=attrgetter("at"))
        ]


def compare(report: MatchReport, roster: Roster) -> Candidate:
    known = roster.players | roster.aliases
    shared = min(len(roster.players), sum(line.player_id in known for line in report.humans))
    strangers = sum(line.player_id not in known and not line.joined_late for line in report.humans)
    return Candidate(roster, shared, strangers, roster.mode == report.mode, report.played_at - roster.at)


def rank(report: MatchReport, rosters: Iterable[Roster]) -> list[Candidate]:
    """The likeliest first."""

    def unlikeliness(c: Candidate) -> tuple[object, ...]:
        return -c.fit * c.in_time, -c.fit, c.absent + c.strangers - c.shared, abs(c.age), c.roster.match_id

    return sorted((compare(report, roster) for roster in rosters), key=unlikeliness)


def best_fits(report: MatchReport, waiting: Waiting) -> list[Candidate]:
    """The other matches that fit, and fit equally well."""
    others = [compare(report, r) for r in waiting.before(report.played_at) if r.match_id != report.match_id]
    if not report.has_result:  # a roster completes nothing
        return []
    best = max((candidate.fit for candidate in others), default=Fit.NONE)
    return [candidate for candidate in others if candidate.fit == best != Fit.NONE]


def place(report: MatchReport, own: Roster | None, waiting: Waiting) -> str | Hold:
    """The id to file it under, or why it is held. `own` is the roster of the id that it came with."""
    if own is None:
        return report.match_id
    if own.is_cancelled and not own.has_result:
        return Hold.CANCELLED
    claimed = compare(report, own)
    rivals = [other for other in best_fits(report, waiting) if other.fit > claimed.fit]
    if not rivals:
        if claimed.fit == Fit.NONE:
            return Hold.NO_FIT
        return Hold.CONFLICT if own.has_result else report.match_id

    # A loose fit gives way only to a lobby that its players went on to, or if its own time is wrong.
    outdone = claimed.fit == Fit.NONE or not claimed.in_time or rivals[0].roster.at > own.at
    return rivals[0].roster.match_id if len(rivals) == 1 and outdone else Hold.AMBIGUOUS


def place_one_of_several(report: MatchReport, waiting: Waiting) -> str | Hold:
    """Of games that share an id with no roster, only one that fits nothing else may keep it."""
    rivals = best_fits(report, waiting)
    if len(rivals) > 1:
        return Hold.AMBIGUOUS
    return rivals[0].roster.match_id if rivals else report.match_id
