from ratings.models.corrections import CarriedRating, Correction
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
from ratings.models.labels import ErasedLabel
from ratings.models.matches import ErasedMatchId, Match, Participant
from ratings.models.modes import (
    MODE_CHOICES,
    AddedMode,
    HasMode,
    added_modes,
    all_mode_choices,
    hidden_modes,
    is_balanced,
    mode_choices,
    mode_label,
    rated_modes,
    team_mode_choices,
)
from ratings.models.players import ImportedDiscordId, Levels, PastDiscordId, Player, PlayerName, TierChange

__all__ = [
    "MODE_CHOICES",
    "AddedMode",
    "CarriedRating",
    "Correction",
    "DailySnapshot",
    "DailyTally",
    "ErasedLabel",
    "ErasedMatchId",
    "Event",
    "EventResult",
    "EventVersion",
    "Generation",
    "HasMode",
    "ImportedDiscordId",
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
    "added_modes",
    "all_mode_choices",
    "hidden_modes",
    "is_balanced",
    "mode_choices",
    "mode_label",
    "rated_modes",
    "team_mode_choices",
]
