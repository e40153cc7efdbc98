from matchmaking.models.cases import Case, Lead, Note
from matchmaking.models.health import Advice, Analysis, DismissedAdvice, DriftCell, HealthCell
from matchmaking.models.lobbies import BalanceDecision, KeptApart, Lobby, LobbyChange, Party
from matchmaking.models.queues import Ban, MissedCheck, Pickup, PickupDraft, Queue, SignUp, Trustee
from matchmaking.models.results import ReceivedResult
from matchmaking.models.servers import Announcement, AnsweredCall, ApiKey, WebhookFailure, WebhookMessage
from matchmaking.models.sheets import KnownName, KnownRow
from matchmaking.models.sources import MatchSource, MatchToCheck
from matchmaking.models.warnings import MatchWarning
from matchmaking.models.waves import Wave, WaveLobby

__all__ = [
    "Advice",
    "Analysis",
    "Announcement",
    "AnsweredCall",
    "ApiKey",
    "BalanceDecision",
    "Ban",
    "Case",
    "DismissedAdvice",
    "DriftCell",
    "HealthCell",
    "KeptApart",
    "KnownName",
    "KnownRow",
    "Lead",
    "Lobby",
    "LobbyChange",
    "MatchSource",
    "MatchToCheck",
    "MatchWarning",
    "MissedCheck",
    "Note",
    "Party",
    "Pickup",
    "PickupDraft",
    "Queue",
    "ReceivedResult",
    "SignUp",
    "Trustee",
    "Wave",
    "WaveLobby",
    "WebhookFailure",
    "WebhookMessage",
]
