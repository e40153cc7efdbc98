"""The team-skill model: each skill is a Gaussian, and a side performs as the sum of its players."""

from ratings.core.team_skill.match_rating import forecast, lead, rate_match, rd_at, starting_standing
from ratings.core.team_skill.rules import BOUNDS, EXPLANATIONS, QUEUE_SKILL, TEAM_SKILL, TeamSkillRules
from ratings.core.team_skill.update import party_bonus

__all__ = [
    "BOUNDS",
    "EXPLANATIONS",
    "QUEUE_SKILL",
    "TEAM_SKILL",
    "TeamSkillRules",
    "forecast",
    "lead",
    "party_bonus",
    "rate_match",
    "rd_at",
    "starting_standing",
]
