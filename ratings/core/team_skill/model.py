from collections.abc import Sequence
from typing import Any

import numpy as np

from ratings.core.model import Parties, RatingModel, players_in
from ratings.core.numbers import clamp
from ratings.core.parameters import Tunable
from ratings.core.records import Standing, Strength, Winner
from ratings.core.team_skill import evidence, formulas, gaussian, scores
from ratings.core.team_skill.player import SkillPlayer
from ratings.core.team_skill.rules import (
    MOST_DRAWS,
    PARAMETERS,
    QUEUE_SKILL,
    TEAM_SKILL,
    TeamSkillRules,
)

# When draws are counted, the default chance of one weighs as much as this many matches.
DEFAULT_WORTH_IN_MATCHES = 20
# Near an even chance, a Gaussian lead of one deviation gives these log odds.
LOG_ODDS_PER_DEVIATION = 1.6


class TeamSkillModel(RatingModel):
    key = "team_skill"
    label = "Team skill"
    rules_class = TeamSkillRules
    described = PARAMETERS
    formulas = (formulas, evidence, gaussian, scores)
    player_record = SkillPlayer
    ledger_terms = frozenset({"catch_up"})
    values_parties = True

    def start(self, origin_rating: float) -> Standing:
        return Standing(self.rules.centre - self.rules.newcomer_offset, self.rules.start_rd, 0.0)

    @property
    def sum_in_words(self) -> str:
        return f"result + {'margin + own score + ' if self.reads_scores else ''}bonus + catch-up"

    @property
    def reads_stats(self) -> bool:
        return evidence.reads_stats(self.rules)

    @property
    def reads_scores(self) -> bool:
        return self.reads_conditions or self.rules.own_score_weight > 0

    @property
    def reads_conditions(self) -> bool:
        return bool(self.rules.team_score_weight or self.rules.side_weight or self.rules.map_weight)

    def cautions(self) -> list[str]:
        caution = (
            "These rules read each player's own score, which rewards playing for score and not for the team."
        )
        return [caution] if self.rules.own_score_weight else []

    def what_counts(self) -> list[str]:
        rules = self.rules
        return super().what_counts() + [
            words
            for is_on, words in [
                (rules.team_score_weight, "how wide the margin was"),
                (rules.own_score_weight, "your own score, beside the rest of the lobby's"),
                (rules.leavers_lose, "leaving early, which counts as a loss"),
            ]
            if is_on
        ]

    @property
    def rates_per_mode(self) -> bool:
        return self.rules.per_mode

    def draw_excess(self, standing: Standing) -> float:
        return standing.volatility

    def worth(self, parties: Parties) -> float:
        return formulas.worth(players_in(parties), self.rules)

    def spread(self, lobby: Sequence[Strength]) -> float:
        return float(self._spread(len(lobby), sum(member.rd**2 for member in lobby)))

    def side_edge(self, in_the_mode: Any) -> Any:
        return self.rules.side_weight * in_the_mode

    def playing_strength(self, rating: Any, rd: Any) -> Any:
        return rating - self.rules.rust * rd

    def log_odds_per_point(self, sizes: Sequence[Any], mean_variances: Sequence[Any]) -> Any:
        players, variances = sum(sizes), sizes[0] * mean_variances[0] + sizes[1] * mean_variances[1]
        deviations = players / 2 / self._spread(players, variances)
        return LOG_ODDS_PER_DEVIATION * (1 - self.rules.toss_up_share) * deviations

    def _spread(self, players: Any, variances: Any) -> Any:
        drift = players * self.rules.match_drift**2
        return np.sqrt(variances + drift + formulas.luck_among(players, self.rules))

    def tunables(self) -> list[Tunable]:
        """`performance_noise` is not fitted, so that a point keeps its meaning."""
        rules = self.rules
        has_parties = rules.party_of_2 or rules.party_of_3 or rules.party_of_4
        has_evidence = rules.evidence_weight or rules.margin_weight
        switched = [
            (True, _tunable("start_rd", 0.3)),
            (rules.toss_up_share, _tunable("toss_up_share", 0.45)),
            (rules.head_count != rules.centre, _tunable("head_count", 150, additive=True)),
            (rules.crowd_noise, _tunable("crowd_noise", 0.18, additive=True)),
            (has_parties, _tunable("party_of_2", 40, additive=True)),
            (has_parties, _tunable("party_of_3", 60, additive=True)),
            (has_parties, _tunable("party_of_4", 80, additive=True)),
            (rules.newcomer_offset, _tunable("newcomer_offset", 0.45)),
            (rules.newcomer_offset, _tunable("newcomer_matches", 0.45)),
            (rules.match_drift, _tunable("match_drift", 0.45)),
            (rules.weekly_drift, _tunable("weekly_drift", 0.45)),
            (rules.rust, _tunable("rust", 0.3, additive=True)),
            (rules.evidence_weight, _tunable("evidence_weight", 0.45)),
            (rules.evidence_weight, _tunable("impact_points", 0.3)),
            (rules.margin_weight, _tunable("margin_weight", 0.45)),
            (rules.margin_weight, _tunable("margin_points", 0.3)),
            (rules.outlier_points, _tunable("outlier_points", 0.45, preset=QUEUE_SKILL)),
            (rules.team_score_weight, _from_nothing("team_score_weight", 0.5)),
            (rules.team_score_weight, _tunable("team_score_scale", 0.25)),
            (rules.own_score_weight, _from_nothing("own_score_weight", 0.4)),
            (rules.own_score_weight, _tunable("own_score_points", 0.35)),
            (rules.side_weight, _from_nothing("side_weight", 0.7)),
            (rules.map_weight, _from_nothing("map_weight", 0.7)),
            # Exiles keep their weight, or the weights and the points could trade off without end.
            (has_evidence and rules.assists_weight, _tunable("assists_weight", 0.3)),
            (has_evidence and rules.survival_weight, _tunable("survival_weight", 0.3)),
            (has_evidence and rules.damage_weight, _tunable("damage_weight", 0.3)),
        ]
        return [tunable for is_on, tunable in switched if is_on]

    def counted_constants(self, winners: Sequence[int]) -> dict[str, float]:
        draws = winners.count(Winner.DRAW) + TEAM_SKILL.draw_chance * DEFAULT_WORTH_IN_MATCHES
        return {"draw_chance": clamp(draws / (len(winners) + DEFAULT_WORTH_IN_MATCHES), 0.0, MOST_DRAWS)}

    def contradictions(self, edited_from: TeamSkillRules) -> dict[str, str]:
        if edited_from.centre == edited_from.head_count == self.rules.head_count != self.rules.centre:
            return {"head_count": "This was off, at the centre's value. Move it with the centre, or set it."}
        return {}


def _from_nothing(name: str, spread: float) -> Tunable:
    """The constant starts from nothing, so that a kind of evidence has to earn its weight."""
    return _tunable(name, spread, additive=True)


def _tunable(
    name: str, spread: float, additive: bool = False, preset: TeamSkillRules = TEAM_SKILL
) -> Tunable:
    bounds: Any = PARAMETERS[name][1:]
    return Tunable(name, getattr(preset, name), spread, bounds[0], bounds[1], additive)
