from ratings.models.corrections import Correction
from ratings.models.derived import DailySnapshot, MatchRating, MatchRow, PlayerRating, RatingHistory
from ratings.models.generations import Generation, RuleSet, StaleMark
from ratings.models.kills import Kill, KillEffect, KillFeed, KillSettings, KillSkill, StaleKills, Weapon
from ratings.models.matches import MODE_CHOICES, Match, Participant
from ratings.models.players import Levels, Player, PlayerName, TierChange

__all__ = [
    "MODE_CHOICES",
    "Correction",
    "DailySnapshot",
    "Generation",
    "Kill",
    "KillEffect",
    "KillFeed",
    "KillSettings",
    "KillSkill",
    "Levels",
    "Match",
    "MatchRating",
    "MatchRow",
    "Participant",
    "Player",
    "PlayerName",
    "PlayerRating",
    "RatingHistory",
    "RuleSet",
    "StaleKills",
    "StaleMark",
    "TierChange",
    "Weapon",
]
