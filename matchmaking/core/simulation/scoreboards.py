"""How a simulated lobby plays: true skill decides who wins, and everyone's stats."""

from collections.abc import Sequence
from math import ceil, exp, log
from random import Random
from typing import Any, NamedTuple

from matchmaking.core.simulation.community import SimulatedPlayer
from ratings.core.numbers import mean
from ratings.core.records import SIDES, Result
from ratings.core.reports import ScoreLine

POINTS_PER_EXTRA_PLAYER = 120
POINTS_PER_LOGIT = 150
# Offenders hold back without standing still, and win traders do not manage it every time.
POINTS_HELD_BACK = (300, 700)
KEEPS_PACT = 0.9
WINNING_SCORE, SCORE_PER_LOGIT = 250, 45
MAPS = {"Ember Keep": 1, "Frost Hollow": -1, "Storm Reach": 0}


class Pitch(NamedTuple):
    """What is put into a simulation for a fit to find. Advantages are in points of a side's mean skill."""

    side_advantage: float = 0.0
    # Side 1 gains this on one map, and loses it on another.
    map_advantage: float = 0.0
    # Without this, margins and players' scores are there, but follow nothing.
    scores_follow_skill: bool = True


def draw_winner(skill_1: float, skill_2: float, random: Random) -> int:
    return 1 if _draw_lead(skill_1, skill_2, random) > 0 else 2


def _draw_lead(skill_1: float, skill_2: float, random: Random) -> float:
    """Returns how much better side 1 played, in logits."""
    luck = random.random() or 0.5
    return (skill_1 - skill_2) / POINTS_PER_LOGIT - log(luck / (1 - luck))


class Scoreboards:
    def __init__(self, random: Random, pitch: Pitch, seed: int) -> None:
        # Scores draw on numbers of their own, so that they leave the rest of a seed's history as it is.
        self._random, self._pitch, self._for_scores = random, pitch, Random(f"scores {seed}")

    def of_teams(
        self, teams: dict[SimulatedPlayer, int], late: SimulatedPlayer | None
    ) -> tuple[list[ScoreLine], dict[str, Any]]:
        """Returns the lines, and the match's scores, map and duration."""
        random = self._random
        leavers = [player for player in teams if random.random() < player.leave_chance]
        pacts = [p.pact for p in teams if p.pact and p is p.pact.giver and p.pact.taker in teams]
        pacts = [pact for pact in pacts if teams[pact.giver] != teams[pact.taker]]
        givers = [pact.giver for pact in pacts]
        held_back = {player: self._held_back(player, owes_a_win=player in givers) for player in teams}
        side_1, side_2 = (
            mean([player.skill - held_back[player] for player in teams if teams[player] == team])
            + POINTS_PER_EXTRA_PLAYER
            * sum(teams[player] == team and player not in leavers for player in teams)
            for team in SIDES
        )
        played_on = self._for_scores.choice(list(MAPS))
        advantage = self._pitch.side_advantage + MAPS[played_on] * self._pitch.map_advantage
        lead = _draw_lead(side_1 + advantage, side_2, random)
        winner = 1 if lead > 0 else 2
        results = {team: Result.WIN if team == winner else Result.LOSS for team in SIDES}
        if random.random() < 0.02:
            results, lead = dict.fromkeys(SIDES, Result.DRAW), 0.0
        for pact in pacts:
            if results[teams[pact.taker]] == Result.WIN:
                pact.settle()

        lobby_skill = mean([player.skill - held_back[player] for player in teams])
        lines = []
        for player, team in teams.items():
            left = player in leavers
            line = self._stats(player, lobby_skill, held_back[player], share=0.4 if left else 1.0)
            above_lobby = player.skill - held_back[player] - lobby_skill
            form = exp(above_lobby / 700) if self._pitch.scores_follow_skill else 1.0
            score = float(round(40 * form * self._for_scores.lognormvariate(0, 0.4)))
            lines.append(
                line._replace(
                    team=team, result=results[team], left=left, joined_late=player is late, score=score
                )
            )
        if len(teams) % 2 and random.random() < 0.15:
            short = min(SIDES, key=list(teams.values()).count)
            lines.append(_bot(1)._replace(team=short, result=results[short]))
        return lines, self._details(lead, played_on)

    def _details(self, lead: float, played_on: str) -> dict[str, Any]:
        size = abs(
            lead if self._pitch.scores_follow_skill or not lead else _draw_lead(0, 0, self._for_scores)
        )
        scores = [WINNING_SCORE, max(0, WINNING_SCORE - ceil(SCORE_PER_LOGIT * size))]
        first, second = map(float, scores if lead > 0 else scores[::-1])
        return {
            "team_1_score": first,
            "team_2_score": second,
            "map": played_on,
            "duration": self._for_scores.randint(360, 840),
        }

    def _held_back(self, player: SimulatedPlayer, owes_a_win: bool) -> float:
        # An honest player draws no random number, so a seed's history is the same without offenders.
        chance = KEEPS_PACT if owes_a_win else player.throw_chance
        return self._random.uniform(*POINTS_HELD_BACK) if chance and self._random.random() < chance else 0.0

    def of_placements(self, present: Sequence[SimulatedPlayer], bots: int) -> list[ScoreLine]:
        lobby_skill = mean([player.skill for player in present])
        entrants = [(player.skill, self._stats(player, lobby_skill)) for player in present]
        entrants += [(600.0, _bot(number)) for number in range(1, bots + 1)]
        entrants.sort(key=lambda entrant: -self._random.gauss(entrant[0], 200))
        return [line._replace(placement=place) for place, (_, line) in enumerate(entrants, 1)]

    def _stats(
        self, player: SimulatedPlayer, lobby_skill: float, held_back: float = 0.0, share: float = 1.0
    ) -> ScoreLine:
        player.matches += 1
        form = exp((player.skill - held_back - lobby_skill) / 500)

        def around(typical: float) -> int:
            return round(typical * share * self._random.lognormvariate(0, 0.3))

        return ScoreLine(
            player.player_id,
            exiles=around(7 * form),
            assists=around(3),
            times_exiled=around(7 / form),
            damage=around(1600 * form),
        )


def _bot(number: int) -> ScoreLine:
    return ScoreLine(f"bot-{number}", f"Bot {number}", is_bot=True)
