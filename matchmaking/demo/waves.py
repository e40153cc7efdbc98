"""A simulated busy hour: three waves, formed and reported through the real intake."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from random import Random

from django.utils import timezone

from matchmaking.core.queue_wave.forming import match_id_of
from matchmaking.core.simulation.community import SimulatedPlayer
from matchmaking.core.simulation.matches import LONGEST_MATCH
from matchmaking.core.simulation.scoreboards import draw_winner
from matchmaking.models import ApiKey, Wave
from matchmaking.results.intake import receive_result
from matchmaking.results.reading import Reading
from matchmaking.waves.receiving import SentTicket, receive_wave
from ratings.core.numbers import mean
from ratings.core.records import SIDES, Mode, Result
from ratings.core.reports import MatchReport, ScoreLine

# Minutes ago, which keeps them after the last simulated evening; the mode; the side size.
WAVES = [(55, Mode.DOMINION, 5), (37, Mode.TEAM_CLASH, 3), (19, Mode.DOMINION, 5)]
QUEUES, BRINGS_FRIENDS, ACCEPTS = 0.6, 0.6, 0.95


def add_waves(server: ApiKey, community: Sequence[SimulatedPlayer], seed: int) -> None:
    random, now = Random(seed), timezone.now().replace(microsecond=0)
    around = [player for player in community if player.is_around(1.0)]
    for number, (minutes_ago, mode, side_size) in enumerate(WAVES, 1):
        parties = _queue(around, random)
        sent = [SentTicket([p.player_id for p in party], random.random() < ACCEPTS) for party in parties]
        formed_at = now - timedelta(minutes=minutes_ago)
        wave = receive_wave(server, f"sim-wave{number}", mode, side_size, sent, formed_at)
        for lobby in range(1, wave.lobby_count + 1):
            report = _played(wave, lobby, parties, formed_at + LONGEST_MATCH, random)
            receive_result(server, Reading(report), "")


def _queue(around: Sequence[SimulatedPlayer], random: Random) -> list[list[SimulatedPlayer]]:
    free, parties = set(around), []
    for player in random.sample(around, round(QUEUES * len(around))):
        if player in free:
            friends = player.friends if random.random() < BRINGS_FRIENDS else []
            parties.append([player, *(friend for friend in friends if friend in free)])
            free -= set(parties[-1])
    return parties


def _played(
    wave: Wave, lobby: int, parties: Sequence[list[SimulatedPlayer]], ended_at: datetime, random: Random
) -> MatchReport:
    """True skill decides who wins."""
    seats = [
        (player, ticket.team, f"p{position}" if len(party) > 1 else None)
        for position, (party, ticket) in enumerate(zip(parties, wave.tickets, strict=True), 1)
        if ticket.lobby == lobby
        for player in party
    ]
    side_1, side_2 = (mean([player.skill for player, team, _ in seats if team == side]) for side in SIDES)
    winner = draw_winner(side_1, side_2, random)
    lines = tuple(
        ScoreLine(
            p.player_id, team=team, result=Result.WIN if team == winner else Result.LOSS, party_id=party
        )
        for p, team, party in seats
    )
    return MatchReport(match_id_of(wave.external_id, lobby), ended_at, Mode(wave.mode), lines)
