"""Who is in the queue, how they are weighed (step 3), and why some of them wait."""

from collections import Counter
from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple

from matchmaking.core.parties import Member, Party
from matchmaking.core.queue_wave.rules import WaveRules
from ratings.core.numbers import mean


class Entrant(NamedTuple):
    player: int
    rating: float
    rd: float
    level: int | None
    draw_excess: float = 0.0


class Ticket(NamedTuple):
    """A party, or a solo. A lower `position` queued earlier, and no two tickets share one."""

    position: int
    entrants: tuple[Entrant, ...]
    accepted: bool = True

    @property
    def size(self) -> int:
        return len(self.entrants)

    @property
    def level(self) -> float | None:
        levels = known_levels([self])
        return mean(levels) if levels else None

    @property
    def party(self) -> Party:
        return tuple(Member(e.player, e.rating, e.rd, e.draw_excess) for e in self.entrants)

    def matched_party(self, rules: WaveRules) -> Party:
        return tuple(Member(e.player, e.rating - rules.handicap(e.level), e.rd) for e in self.entrants)

    def matched_rating(self, rules: WaveRules) -> float:
        return mean([e.rating - rules.handicap(e.level) for e in self.entrants])


def known_levels(tickets: Iterable[Ticket]) -> list[int]:
    return [e.level for ticket in tickets for e in ticket.entrants if e.level is not None]


def first_of_each_size(
    tickets: Iterable[Ticket], places: Mapping[int, int]
) -> tuple[list[Ticket], list[Ticket]]:
    """Returns the tickets that get one of the places for parties of their size, and the rest."""
    free = Counter(places)
    placed: list[Ticket] = []
    rest: list[Ticket] = []
    for ticket in tickets:
        free[ticket.size] -= 1
        (placed if free[ticket.size] >= 0 else rest).append(ticket)
    return placed, rest


class Wait(StrEnum):
    NOT_ACCEPTED = "not_accepted"
    PARTY_TOO_LARGE = "party_too_large"
    ALREADY_QUEUED = "already_queued"
    TOO_FEW_PLAYERS = "too_few_players"
    QUEUED_LAST = "queued_last"
    NO_FIT = "no_fit"

    @property
    def reason(self) -> str:
        """Players may be shown this, so it is fixed text."""
        return {
            Wait.NOT_ACCEPTED: "The invitation was not accepted.",
            Wait.PARTY_TOO_LARGE: "The party is larger than a side.",
            Wait.ALREADY_QUEUED: "One of its players is already queued under another account.",
            Wait.TOO_FEW_PLAYERS: "Too few players were ready for one lobby.",
            Wait.QUEUED_LAST: "It was among the last to queue, and too few were left for another lobby.",
            Wait.NO_FIT: "The sizes of the parties in the queue left it no place on a full side.",
        }[self]
