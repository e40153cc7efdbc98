"""What an erasure does about each text or JSON column. A test fails for a column that is not here."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from django.apps import apps
from django.db.models import Model

from ratings.core.labels import LabelKind


class Column(NamedTuple):
    name: str
    # The way to the part of a JSON value that is meant. `*` is every item, and `keys` an object's keys.
    path: str = ""
    # In a sentence of the product's, the pattern's group is the part that is meant.
    pattern: str = ""

    @property
    def model(self) -> type[Model]:
        return apps.get_model(self.name.rpartition(".")[0])

    @property
    def field(self) -> str:
        return self.name.rpartition(".")[2]

    def changed(self, value: Any, change: Callable[[Any], Any]) -> Any:
        """Returns the column's value, with `change` applied to each part that is meant."""
        if not self.pattern:
            return _changed_at(self.path.split(), value, change)
        found = re.fullmatch(self.pattern, value)
        return value[: found.start(1)] + change(found[1]) + value[found.end(1) :] if found else value


def _changed_at(path: list[str], value: Any, change: Callable[[Any], Any]) -> Any:
    if not (path and value):
        return value and change(value)
    step, *rest = path
    if step == "keys":
        return {change(key): part for key, part in value.items()}
    parts = value.items() if isinstance(value, dict) else enumerate(value)
    changed = {
        key: _changed_at(rest, part, change) if step in ("*", str(key)) else part for key, part in parts
    }
    return changed if isinstance(value, dict) else list(changed.values())


# What a game server sent, as JSON text. It holds ids, labels and free text.
BODY = Column("matchmaking.ReceivedResult.body")

# What the API once answered. `answers` knows its fields, and asks about none of them.
ANSWER = Column("matchmaking.AnsweredCall.answer")

# The admin is asked about each mention in these.
FREE_TEXT = [
    Column("matchmaking.Note.text"),
    Column("matchmaking.LobbyChange.reason"),
    Column("matchmaking.Ban.reason"),
    Column("ratings.Correction.reason"),
    Column("ratings.Correction.preview", "side_effects"),
    Column("ratings.Correction.effect", "side_effects"),
    Column("audit.AuditEntry.detail"),
    Column("matchmaking.OutgoingMessage.text"),
    *(Column(f"jobs.Job.{field}") for field in ("reason", "error", "report", "parameters")),
    BODY,
    Column("matchmaking.ReceivedResult.flaws"),
    Column("matchmaking.ReceivedResult.warnings"),
    *(Column(f"matchmaking.Advice.{field}") for field in ("summary", "cautions", "challenges")),
    *(Column(f"staff.User.{field}") for field in ("first_name", "last_name", "email")),
]

# Each holds `MatchReport.to_json()`, or null.
REPORTS = [
    Column("matchmaking.ReceivedResult.record"),
    Column("matchmaking.MatchSource.record"),
]

# The admin is asked once about each id, wherever it is.
MATCH_IDS = [
    Column("ratings.Match.external_id"),
    Column("ratings.Match.freed_id"),
    Column("matchmaking.Lobby.external_id"),
    Column("matchmaking.Wave.external_id"),
    Column("matchmaking.ReceivedResult.claimed_id"),
    Column("matchmaking.ReceivedResult.filed_under"),
    Column("matchmaking.Case.match_id"),
    Column("matchmaking.MatchToCheck.match_id"),
    Column("ratings.Correction.match_id"),
    Column("ratings.ErasedMatchId.match_id"),
]

# The admin is asked once about each label, wherever it is. `REPORTS` and `BODY` hold labels too.
LABELS = {
    LabelKind.MAP: [
        Column("ratings.Match.map"),
        Column("matchmaking.Lobby.map"),
        Column("matchmaking.Queue.maps", "*"),
        Column("ratings.Correction.changes", "details map"),
        Column("ratings.Correction.changes", "was details map"),
    ],
    LabelKind.CLASS: [
        Column("ratings.Participant.player_class"),
    ],
    LabelKind.BOT: [
        Column("ratings.Participant.bot_name"),
        Column("ratings.Participant.bot_id"),
    ],
    LabelKind.WEAPON: [Column("ratings.Weapon.name")],
    LabelKind.MODE: [
        Column("ratings.AddedMode.name"),
        Column("ratings.AddedMode.key"),
        Column("ratings.AddedMode.past_names", "*"),
    ],
    LabelKind.FACTION: [
        Column("ratings.EventResult.faction"),
        Column("ratings.EventVersion.results", "* 1"),
        Column("ratings.Period.frozen", "keys"),
    ],
    LabelKind.EVENT: [Column("ratings.Event.name"), Column("ratings.EventVersion.name")],
    LabelKind.SEASON: [Column("ratings.Season.name")],
    LabelKind.QUEUE: [Column("matchmaking.Queue.name")],
    LabelKind.SERVER: [
        Column("matchmaking.ApiKey.name"),
        Column("matchmaking.Announcement.event", pattern=r"quiet (.+) \S+"),
    ],
    LabelKind.RULE_SET: [Column("ratings.RuleSet.name")],
    LabelKind.SETTING: [Column("elefrac_admin.Site.name"), Column("elefrac_admin.Site.stat_words", "*")],
    LabelKind.STAFF: [
        Column("staff.User.username"),
        Column("axes.AccessAttempt.username"),
        Column("axes.AccessFailureLog.username"),
        Column("axes.AccessLog.username"),
    ],
}

# These only ever hold a mode that `LABELS` finds, so they are rewritten without being searched.
MODES = [
    Column("ratings.Match.mode"),
    Column("ratings.MatchRating.mode"),
    Column("ratings.RatingHistory.mode"),
    Column("ratings.DailyTally.mode"),
    Column("ratings.PlayerRating.pool"),
    Column("ratings.RuleSet.balancing", "side_credits keys"),
    Column("ratings.PlayerRating.ledger_ends", "keys"),
    Column("matchmaking.Lobby.mode"),
    Column("matchmaking.Lobby.unbalanced_because", pattern=r"(.+) is never balanced\."),
    Column("matchmaking.Pickup.mode"),
    Column("matchmaking.Queue.mode"),
    Column("matchmaking.ReceivedResult.mode"),
    Column("matchmaking.Wave.mode"),
]

# The other columns, by the reason why they need no search. A column with `choices` needs no entry.
NOT_SEARCHED = {
    "It is one player's own, and is emptied or replaced with their account": """
        ratings.Player.external_id ratings.Player.folded_id ratings.Player.name ratings.Player.discord_id
        ratings.PlayerName.name ratings.PlayerName.folded ratings.PastDiscordId.discord_id
    """,
    "It follows a label, and `relabelling` keeps it in step": """
        ratings.Event.key ratings.Weapon.folded ratings.ErasedLabel.stand_in
    """,
    "It is deleted when a label is erased, and a job works it out again": """
        matchmaking.Analysis.rule_set matchmaking.Analysis.warnings matchmaking.HealthCell.mode
        matchmaking.HealthCell.groups matchmaking.DriftCell.mode matchmaking.Analysis.advantages
    """,
    "It is what Discord was told or has listed, and `answers` empties or rewrites it without asking": """
        matchmaking.Interaction.answer matchmaking.Guild.channels matchmaking.Guild.roles
    """,
    "It holds the site's address, or an id of something in Discord that is no person": """
        matchmaking.DiscordApp.application_id matchmaking.DiscordApp.site_url matchmaking.Guild.guild_id
        matchmaking.Guild.trustee_role matchmaking.Interaction.interaction_id matchmaking.Queue.channel_id
        matchmaking.OutgoingMessage.destination matchmaking.OutgoingMessage.remote_id
        matchmaking.DeliveryFailure.destination
    """,
    "It holds a hash or a secret": """
        matchmaking.DiscordApp.verify_key matchmaking.Interaction.token matchmaking.OutgoingMessage.digest
        elefrac_admin.SentForm.digest elefrac_admin.SigningKey.value elefrac_admin.UploadPiece.digest
        staff.User.password jobs.Job.open_request ratings.MatchImport.header ratings.Player.tombstone
        ratings.Match.fingerprint ratings.ErasedMatchId.tombstone ratings.ErasedLabel.tombstone
        ratings.ErasedLabel.sealed_key ratings.KillFeed.match_fingerprint ratings.KillFeed.digest
        matchmaking.Case.fingerprint matchmaking.Note.request
        matchmaking.ApiKey.digest matchmaking.ApiKey.last_characters matchmaking.AnsweredCall.digest
        matchmaking.ReceivedResult.fingerprint sessions.Session.session_key axes.AccessLog.session_hash
        otp_static.StaticToken.token otp_totp.TOTPDevice.key ratings.MatchImport.digest
        matchmaking.DeliveryFailure.address_digest matchmaking.KnownRow.sheet matchmaking.KnownRow.stem
        matchmaking.KnownName.sheet matchmaking.RatingsCursor.token matchmaking.RatingsCursor.basis
    """,
    "It holds figures, and names players by key": """
        ratings.RuleSet.rating ratings.KillSettings.constants
        ratings.PlayerRating.origin_record matchmaking.Case.changes_at_opening matchmaking.Lead.match_keys
        matchmaking.Analysis.basis matchmaking.HealthCell.gaps matchmaking.HealthCell.drafted
        matchmaking.HealthCell.scores matchmaking.HealthCell.bands matchmaking.DriftCell.points
        matchmaking.Lobby.keep_apart matchmaking.BalanceDecision.record matchmaking.LobbyChange.before
        matchmaking.LobbyChange.players matchmaking.LobbyChange.record matchmaking.PickupDraft.record
        matchmaking.Wave.constants matchmaking.Wave.queue
        matchmaking.WaveLobby.shapes matchmaking.HealthCell.worst matchmaking.Analysis.backend
    """,
    "It holds only the product's own words": """
        elefrac_admin.Site.shown_methods
        elefrac_admin.Site.hidden_methods staff.User.time_zone audit.AuditEntry.action
        audit.AuditEntry.subject_type jobs.Job.kind jobs.Job.stage ratings.Player.tier
        ratings.Player.reported_tier ratings.TierChange.before ratings.TierChange.after
        ratings.DailyTally.unrated ratings.ErasedLabel.kind matchmaking.Lead.evidence
        matchmaking.BalanceDecision.balancer auth.Permission.name auth.Permission.codename auth.Group.name
        contenttypes.ContentType.app_label contenttypes.ContentType.model otp_static.StaticDevice.name
        otp_totp.TOTPDevice.name matchmaking.DeliveryFailure.cause matchmaking.ApiKey.powers
    """,
    "It is about a staff login: the browser's headers, the login form without its name, or the session": """
        axes.AccessAttempt.user_agent axes.AccessAttempt.http_accept axes.AccessAttempt.path_info
        axes.AccessAttempt.get_data axes.AccessAttempt.post_data axes.AccessFailureLog.user_agent
        axes.AccessFailureLog.http_accept axes.AccessFailureLog.path_info axes.AccessLog.user_agent
        axes.AccessLog.http_accept axes.AccessLog.path_info sessions.Session.session_data
    """,
}
