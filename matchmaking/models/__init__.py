from matchmaking.models.cases import Case, Lead, Note
from matchmaking.models.lobbies import BalanceDecision, Lobby, Party
from matchmaking.models.results import ReceivedResult
from matchmaking.models.servers import Announcement, ApiKey
from matchmaking.models.warnings import MatchWarning

__all__ = [
    "Announcement",
    "ApiKey",
    "BalanceDecision",
    "Case",
    "Lead",
    "Lobby",
    "MatchWarning",
    "Note",
    "Party",
    "ReceivedResult",
]
