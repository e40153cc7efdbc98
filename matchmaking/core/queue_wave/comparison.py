"""Waves beside first-come lobbies, on the same simulated arrivals."""

from collections.abc import Iterator, Sequence
from itertools import count
from random import Random
from typing import NamedTuple

from matchmaking.core.queue_wave.forming import form_wave
from matchmaking.core.queue_wave.tickets import Entrant, Ticket, known_levels
from matchmaking.core.splits import closest_splits
from ratings.core.numbers import clamp, mean
from ratings.core.rules import PUBLISHED

TIMERS = 8
PARTY_SIZES = {2: 55, 3: 25, 4: 10, 5: 10}
TOP_LEVEL, RD = 40, 80.0


class Traffic(NamedTuple):
    players_per_wave: int = 200
    side_size: int = 5
    timer_seconds: int = 120
    # Of the tickets, not of the players.
    party_percent: int = 25
    seed: int = 1


class Arrival(NamedTuple):
    second: float
    ticket: Ticket


class Start(NamedTuple):
    """A lobby as it starts."""

    second: float
    tickets: list[Ticket]
    gap: float
    mirrored: bool


class Outcome(NamedTuple):
    """Gaps and spreads are by lobby, and waits by player."""

    gaps: list[float]
    rating_spreads: list[float]
    level_spreads: list[int]
    mismatched: int
    waits: list[float]
    left_waiting: int

    def figures(self) -> dict[str, float | None]:
        return {
            "lobbies": len(self.gaps),
            "mean_gap": mean(self.gaps) if self.gaps else None,
            "rating_spread": mean(self.rating_spreads) if self.gaps else None,
            "level_spread": mean(self.level_spreads) if self.gaps else None,
            "mismatched": self.mismatched / len(self.gaps) if self.gaps else None,
            "mean_wait": mean(self.waits) if self.waits else None,
            "longest_wait": max(self.waits, default=None),
            "left_waiting": self.left_waiting,
        }


def compare(traffic: Traffic) -> tuple[Outcome, Outcome]:
    """Runs the queue both by waves and first come, first served."""
    random = Random(traffic.seed)
    tickets = simulated_queue(traffic.players_per_wave * TIMERS, traffic, random)
    seconds = sorted(random.uniform(0, TIMERS * traffic.timer_seconds) for _ in tickets)
    arrivals = list(map(Arrival, seconds, tickets))
    return (
        outcome_of(list(by_waves(arrivals, traffic)), arrivals),
        outcome_of(list(first_come(arrivals, traffic.side_size)), arrivals),
    )


def simulated_queue(players: int, traffic: Traffic, random: Random) -> list[Ticket]:
    """Ratings rise loosely with level, and friends are of about the same level."""
    keys, tickets = count(1), list[Ticket]()
    while players:
        size = 1
        if random.random() * 100 < traffic.party_percent:
            (drawn,) = random.choices(list(PARTY_SIZES), list(PARTY_SIZES.values()))
            size = min(drawn, players, traffic.side_size)
        usual_level = TOP_LEVEL * random.betavariate(1.2, 1.5)
        levels = [round(clamp(random.gauss(usual_level, 2), 1, TOP_LEVEL)) for _ in range(size)]
        entrants = (Entrant(next(keys), random.gauss(900 + 6 * level, 150), RD, level) for level in levels)
        tickets.append(Ticket(len(tickets), tuple(entrants)))
        players -= size
    return tickets


def by_waves(arrivals: Sequence[Arrival], traffic: Traffic) -> Iterator[Start]:
    """Whoever waits keeps their place for the next wave."""
    placed: set[int] = set()
    for number in range(1, TIMERS + 1):
        now = number * traffic.timer_seconds
        queue = [ticket for second, ticket in arrivals if second <= now and ticket.position not in placed]
        for lobby in form_wave(str(number), queue, traffic.side_size, PUBLISHED).lobbies:
            placed.update(ticket.position for ticket in lobby.tickets)
            yield Start(now, lobby.tickets, lobby.decision.chosen.gap, lobby.mirrored)


def first_come(arrivals: Sequence[Arrival], side_size: int) -> Iterator[Start]:
    """A party joins the oldest lobby with room on a side. A full one starts at once, by the closest split."""
    filling: list[list[list[Ticket]]] = []
    for second, ticket in arrivals:
        with_room = (sides for sides in filling if min(map(_players, sides)) + ticket.size <= side_size)
        lobby = next(with_room, None)
        if lobby is None:
            lobby = [[], []]
            filling.append(lobby)
        # The fuller side if it fits, which keeps the other free for a large party.
        fitting = (side for side in lobby if _players(side) + ticket.size <= side_size)
        max(fitting, key=_players).append(ticket)
        tickets = lobby[0] + lobby[1]
        if _players(tickets) == 2 * side_size:
            filling.remove(lobby)
            (split,) = closest_splits([ticket.party for ticket in tickets])
            mirrored = sorted(map(len, split.side_1)) == sorted(map(len, split.side_2))
            yield Start(second, tickets, split.gap(), mirrored)


def outcome_of(starts: Sequence[Start], arrivals: Sequence[Arrival]) -> Outcome:
    arrived = {ticket.position: second for second, ticket in arrivals}
    ratings = [[e.rating for ticket in start.tickets for e in ticket.entrants] for start in starts]
    levels = [known_levels(start.tickets) for start in starts]
    waits = [
        s.second - arrived[ticket.position] for s in starts for ticket in s.tickets for _ in ticket.entrants
    ]
    return Outcome(
        gaps=[start.gap for start in starts],
        rating_spreads=[max(lobby) - min(lobby) for lobby in ratings],
        level_spreads=[max(lobby) - min(lobby) for lobby in levels],
        mismatched=sum(not start.mirrored for start in starts),
        waits=waits,
        left_waiting=sum(arrival.ticket.size for arrival in arrivals) - len(waits),
    )


def _players(tickets: Sequence[Ticket]) -> int:
    return sum(ticket.size for ticket in tickets)
