"""Gives some of a simulated community bad habits, so that leads can be checked against a known truth."""

from collections.abc import Sequence
from random import Random
from statistics import median

from more_itertools import chunked

from matchmaking.core.leads import LeadKind
from matchmaking.core.simulation.community import HABITUAL_LEAVE_CHANCE, Pact, SimulatedPlayer

PLAYERS_PER_SMURF, PLAYERS_PER_PACT, PLAYERS_PER_THROWER = 45, 70, 45
# About the best 3% of a community.
SMURF_SKILL = (1350, 1600)
THROW_CHANCE = (0.2, 0.45)


def plant_offenders(community: Sequence[SimulatedPlayer], seed: int) -> dict[LeadKind, list[SimulatedPlayer]]:
    """Changes players in place, before any match is simulated. Win traders are listed pair by pair."""
    random = Random(f"offenders {seed}")  # the bare seed would repeat the community's own draws
    leavers = [player for player in community if player.leave_chance == HABITUAL_LEAVE_CHANCE]
    # Nobody cheats at a game that they hardly play.
    usual_appetite = median(player.appetite for player in community)
    keen = [player for player in community if player.appetite >= usual_appetite and player not in leavers]
    random.shuffle(keen)

    smurfs = [player for player in keen if 0.1 <= player.joins <= 0.8][: len(community) // PLAYERS_PER_SMURF]
    regulars = [p for p in keen if p.joins < 0.3 and p.away[0] > 0.6 and p not in smurfs]
    pacts = min(len(community) // PLAYERS_PER_PACT, len(regulars) // 2)
    traders = regulars[: 2 * pacts]
    throwers = regulars[2 * pacts :][: len(community) // PLAYERS_PER_THROWER]

    for player in smurfs:
        player.peak_skill, player.room_to_improve = random.uniform(*SMURF_SKILL), 0.0
        player.mage_rank = player.class_mastery = 1
    for first, second in chunked(traders, 2):
        first.pact = second.pact = Pact(first, second, takes_turns=random.random() < 0.5)
    for player in throwers:
        player.throw_chance = random.uniform(*THROW_CHANCE)
    return {
        LeadKind.SMURF: smurfs,
        LeadKind.WIN_TRADING: traders,
        LeadKind.THROWING: throwers,
        LeadKind.LEAVING: leavers,
    }
