from ratings.models.corrections import Correction
from ratings.models.derived import DailySnapshot, MatchRating, MatchRow, PlayerRating, RatingHistory
from ratings.models.generations import Generation, RuleSet, StaleMark
from ratings.models.matches import MODE_CHOICES, Match, Participant
from ratings.models.players import Levels, Player, PlayerName

__all__ = [
    "MODE_CHOICES",
    "Correction",
    "DailySnapshot",
    "Generation",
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
    "StaleMark",
]
