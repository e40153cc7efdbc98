from matchmaking.models.lobbies import BalanceDecision, Lobby, Party
from matchmaking.models.warnings import MatchWarning

__all__ = ["BalanceDecision", "Lobby", "MatchWarning", "Party"]
