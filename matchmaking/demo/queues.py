"""Simulated tiers and pickups. Like real staff, whoever gave these tiers misjudged a few players."""

from collections.abc import Sequence
from random import Random

from elefrac_admin.audit.services import Actor
from matchmaking.core.simulation.community import SimulatedPlayer
from matchmaking.queues import queues
from ratings.core.reports import PlayerReport
from ratings.core.tiers import tier_floors
from ratings.models import Player
from ratings.players.news import PlayerNews

REGULARS, MISJUDGED_BY = 60, 50


def add_pickups(community: Sequence[SimulatedPlayer], seed: int) -> None:
    random = Random(seed)
    regulars = sorted(community, key=lambda player: -player.matches)[:REGULARS]
    judged = {player.player_id: random.gauss(player.skill, MISJUDGED_BY) for player in regulars}
    floors = tier_floors([(skill, "") for skill in judged.values()])
    tiers = {id_: next(t for t, floor in floors.items() if skill >= floor) for id_, skill in judged.items()}
    PlayerNews([PlayerReport(player_id, tier=tier) for player_id, tier in tiers.items()]).store()

    players = list(Player.objects.filter(external_id__in=judged).order_by("pk"))
    side_size, trustee = min(queues.USUAL_SIDE_SIZE, len(players) // 2), players[0]
    queues.set_trustee(Actor.on_command_line(), trustee, trusted=True)
    for number, signed_up in enumerate([2 * side_size] * 3 + [side_size + 1]):
        for player in random.sample(players, signed_up):
            pickup = queues.add("simulated", player, side_size)
        if signed_up == pickup.seats:
            queues.roll(pickup, player)
        if number == 0:
            queues.reroll(pickup, trustee)
