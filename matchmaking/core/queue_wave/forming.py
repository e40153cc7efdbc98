"""One wave, from the queue to its lobbies."""

from collections.abc import Sequence
from typing import NamedTuple

from matchmaking.core.decisions import Decision
from matchmaking.core.queue_wave.bands import share_out
from matchmaking.core.queue_wave.filling import fill
from matchmaking.core.queue_wave.rules import PUBLISHED_WAVES, Band, WaveRules
from matchmaking.core.queue_wave.seating import seat
from matchmaking.core.queue_wave.sides import decide_sides
from matchmaking.core.queue_wave.tickets import Ticket, Wait
from ratings.core.catalogue import AnyRules


class FormedLobby(NamedTuple):
    number: int
    match_id: str
    band: Band
    tickets: list[Ticket]
    decision: Decision

    def side(self, team: int) -> list[Ticket]:
        return [t for t in self.tickets if self.decision.chosen.team_of(t.entrants[0].player) == team]

    def shape(self, team: int) -> list[int]:
        return sorted((ticket.size for ticket in self.side(team)), reverse=True)

    @property
    def mirrored(self) -> bool:
        return self.shape(1) == self.shape(2)


class FormedWave(NamedTuple):
    lobbies: list[FormedLobby]
    waiting: list[tuple[Ticket, Wait]]


def match_id_of(wave_id: str, number: int) -> str:
    return f"{wave_id}-{number}"


def form_wave(
    wave_id: str,
    queue: Sequence[Ticket],
    side_size: int,
    rating_rules: AnyRules,
    rules: WaveRules = PUBLISHED_WAVES,
) -> FormedWave:
    playing, waiting = seat(queue, side_size)
    filled = [
        (tickets, band)
        for band, band_tickets, lobbies in share_out(playing, side_size, rules)
        for tickets in fill(band_tickets, lobbies, rules)
    ]
    lobbies = []
    # Numbered by who queued first: the order of filling would tell a server who is rated highest.
    for number, (tickets, band) in enumerate(sorted(filled), 1):
        match_id = match_id_of(wave_id, number)
        decision = decide_sides(tickets, match_id, rating_rules, rules)
        lobbies.append(FormedLobby(number, match_id, band, tickets, decision))
    return FormedWave(lobbies, waiting)
