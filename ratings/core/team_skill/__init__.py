"""The team-skill model: each skill is a Gaussian, and a side performs as the sum of its players."""

from ratings.core.team_skill.rules import QUEUE_SKILL, TEAM_SKILL, TEAM_SKILL_SCORES, TeamSkillRules

__all__ = ["QUEUE_SKILL", "TEAM_SKILL", "TEAM_SKILL_SCORES", "TeamSkillRules"]
