from matchmaking.models.cases import Case, Lead, Note
from matchmaking.models.discord import DiscordApp, Guild, Interaction
from matchmaking.models.health import Advice, Analysis, DismissedAdvice, DriftCell, HealthCell
from matchmaking.models.lobbies import BalanceDecision, Claim, KeptApart, Lobby, LobbyChange, Party
from matchmaking.models.outbox import DeliveryFailure, OutgoingMessage
from matchmaking.models.queues import Ban, MissedCheck, Offer, Pickup, PickupDraft, Queue, SignUp, Trustee
from matchmaking.models.results import ReceivedResult
from matchmaking.models.servers import Announcement, AnsweredCall, ApiKey, Power, RatingsCursor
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
    "Claim",
    "DeliveryFailure",
    "DiscordApp",
    "DismissedAdvice",
    "DriftCell",
    "Guild",
    "HealthCell",
    "Interaction",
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
    "Offer",
    "OutgoingMessage",
    "Party",
    "Pickup",
    "PickupDraft",
    "Power",
    "Queue",
    "RatingsCursor",
    "ReceivedResult",
    "SignUp",
    "Trustee",
    "Wave",
    "WaveLobby",
]
