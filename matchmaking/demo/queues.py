"""Simulated tiers and queues. Like real staff, whoever gave these tiers misjudged a few players."""

from collections.abc import Sequence
from random import Random

from elefrac_admin.audit.services import Actor
from matchmaking.cases.disputes import report_own_game
from matchmaking.core.simulation.community import SimulatedPlayer
from matchmaking.lobbies.booking import games_holding
from matchmaking.lobbies.game import game_of
from matchmaking.models import Lobby
from matchmaking.queues.editing import USUAL_SIDE_SIZE, add_queue, queue_for_bot
from matchmaking.queues.rolling import reroll, roll
from matchmaking.queues.signing_up import add
from matchmaking.queues.trustees import Caller, set_trustee
from ratings.core.records import SIDES
from ratings.core.reports import PlayerReport
from ratings.core.tiers import tier_floors
from ratings.models import Player
from ratings.players.news import PlayerNews

REGULARS, MISJUDGED_BY = 60, 50


def add_queues(community: Sequence[SimulatedPlayer], seed: int) -> None:
    random = Random(seed)
    regulars = sorted(community, key=lambda player: -player.matches)[:REGULARS]
    judged = {player.player_id: random.gauss(player.skill, MISJUDGED_BY) for player in regulars}
    floors = tier_floors([(skill, "") for skill in judged.values()])
    tiers = {id_: next(t for t, floor in floors.items() if skill >= floor) for id_, skill in judged.items()}
    PlayerNews([PlayerReport(player_id, tier=tier) for player_id, tier in tiers.items()]).store()

    players = list(Player.objects.filter(external_id__in=judged).order_by("pk"))
    actor, side_size = Actor.on_command_line(), min(USUAL_SIDE_SIZE, len(players) // 2)
    set_trustee(actor, players[0], trusted=True)
    drafted = queue_for_bot("simulated", side_size=side_size)
    for number, signed_up in enumerate([2 * side_size] * 3 + [side_size + 1]):
        for player in random.sample(players, signed_up):
            pickup = add(drafted, player)
        if signed_up == pickup.seats:
            roll(pickup, Caller(player=player))
        if number == 0:
            reroll(pickup, Caller(player=players[0]))

    evening = add_queue(actor, "simulated 3v3", side_size=3, maps=["Hollow", "Ridge", "Harbour", "Spire"])
    busy = games_holding([player.pk for player in players])
    for player in [player for player in players if player.pk not in busy][: evening.seats + 4]:
        add(evening, player)
    if started := Lobby.objects.filter(pickup__queue=evening).first():
        _dispute(started)


def _dispute(lobby: Lobby) -> None:
    """A player on each side says that they won."""
    for side, (player, *_) in zip(SIDES, game_of(lobby).line_ups, strict=True):
        report_own_game(lobby, player, side)
