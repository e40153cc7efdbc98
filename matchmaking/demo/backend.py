"""A simulated backend that is being watched. It splits in join order, and forgets the uneven weight."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta
from random import Random

from django.utils import timezone

from elefrac_admin.audit.services import Actor
from matchmaking.core.simulation.community import SimulatedPlayer
from matchmaking.core.simulation.matches import LONGEST_MATCH
from matchmaking.core.simulation.scoreboards import POINTS_PER_EXTRA_PLAYER, draw_winner
from matchmaking.lobbies.elsewhere import SentLobby, record_lobby
from matchmaking.models import ApiKey, Power
from matchmaking.results.intake import receive_result
from matchmaking.results.reading import Reading
from matchmaking.servers.api_keys import create_key
from ratings.core.numbers import mean
from ratings.core.records import SIDES, Mode, Winner, result_for
from ratings.core.reports import MatchReport, ScoreLine
from ratings.ledger.reading import changes_by_player
from ratings.ledger.updating import rate_waiting_changes
from ratings.models import Generation, Match

GAMES, UNEVEN_GAME = 12, 8
# It keeps the games before the first wave.
LAST_FORMED_AGO = timedelta(minutes=80)


def add_backend(community: Sequence[SimulatedPlayer], seed: int) -> None:
    random, around = Random(seed), [player for player in community if player.is_around(1.0)]
    server, _ = create_key(Actor.on_command_line(), "Simulated backend", [Power.RESULTS, Power.TEAMS])
    ApiKey.objects.filter(pk=server.pk).update(last_used_at=timezone.now() - LAST_FORMED_AGO + LONGEST_MATCH)
    size = min(8, len(around) // 2 * 2)
    reports = [
        _play(server, number, random.sample(around, size - (number == UNEVEN_GAME)), random)
        for number in range(1, GAMES + 1)
    ]
    rate_waiting_changes()

    keys, live = {player.player_id: player.key for player in around}, Generation.live()
    ledger = [changes_by_player(live, Match.objects.get(external_id=report.match_id)) for report in reports]
    lead: dict[str, float] = defaultdict(float)
    for report, changes in zip(reports, ledger, strict=True):
        lines = []
        for line in report.lines:
            ours = changes[keys[line.player_id]]
            lead[line.player_id] += ours.change / ours.weight - ours.change
            lines.append(line._replace(rating_after=ours.rating_after + lead[line.player_id]))
        receive_result(server, Reading(report._replace(lines=tuple(lines))), "")
    rate_waiting_changes()


def _play(server: ApiKey, number: int, players: list[SimulatedPlayer], random: Random) -> MatchReport:
    match_id, sides = f"sim-backend-{number}", [players[0::2], players[1::2]]
    formed_at = timezone.now().replace(microsecond=0) - LAST_FORMED_AGO - (GAMES - number) * LONGEST_MATCH
    team_1, team_2 = ([player.player_id for player in side] for side in sides)
    record_lobby(server, SentLobby(match_id, Mode.DOMINION, team_1, team_2, [], formed_at, [], replace=False))
    side_1, side_2 = (mean([p.skill for p in side]) + POINTS_PER_EXTRA_PLAYER * len(side) for side in sides)
    winner = Winner(draw_winner(side_1, side_2, random))
    lines = tuple(
        ScoreLine(player_id, team=team, result=result_for(team, winner))
        for team, side in zip(SIDES, (team_1, team_2), strict=True)
        for player_id in side
    )
    report = MatchReport(match_id, formed_at + LONGEST_MATCH, Mode.DOMINION, lines)
    receive_result(server, Reading(report), "")
    return report
