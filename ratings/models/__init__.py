from ratings.models.corrections import Correction
from ratings.models.derived import (
    DailySnapshot,
    DailyTally,
    MatchRating,
    MatchRow,
    PlayerRating,
    RatingHistory,
)
from ratings.models.events import Event, EventResult, EventVersion, Period, Season
from ratings.models.generations import Generation, RuleSet, StaleMark
from ratings.models.imports import IsLive, MatchImport
from ratings.models.kills import Kill, KillEffect, KillFeed, KillSettings, KillSkill, StaleKills, Weapon
from ratings.models.matches import MODE_CHOICES, ErasedMatchId, Match, Participant
from ratings.models.players import Levels, PastDiscordId, Player, PlayerName, TierChange

__all__ = [
    "MODE_CHOICES",
    "Correction",
    "DailySnapshot",
    "DailyTally",
    "ErasedMatchId",
    "Event",
    "EventResult",
    "EventVersion",
    "Generation",
    "IsLive",
    "Kill",
    "KillEffect",
    "KillFeed",
    "KillSettings",
    "KillSkill",
    "Levels",
    "Match",
    "MatchImport",
    "MatchRating",
    "MatchRow",
    "Participant",
    "PastDiscordId",
    "Period",
    "Player",
    "PlayerName",
    "PlayerRating",
    "RatingHistory",
    "RuleSet",
    "Season",
    "StaleKills",
    "StaleMark",
    "TierChange",
    "Weapon",
]
