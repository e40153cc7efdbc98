"""What a game server should send with a result. `reading` makes the best of what it does send."""

from pydantic import Field

from matchmaking.servers.request_fields import (
    AnyMode,
    AnyResult,
    ArmsLevel,
    Body,
    Call,
    Count,
    Damage,
    Label,
    Moment,
    Name,
    Placement,
    Score,
    Seconds,
    Team,
    Text,
)
from ratings.core.reports import MAX_ROSTER

MAX_KILLS = 20_000


class ScoreLineIn(Body):
    player_id: Text
    discord_id: Label = Field(default=None, description="For a known player, in place of player_id")
    player_name: Name = None
    team: Team | None = None
    result: AnyResult | None = None
    party_id: Text | None = None
    exiles: Count | None = None
    assists: Count | None = None
    times_exiled: Count | None = None
    damage: Damage | None = None
    left: bool = False
    joined_late: bool = False
    is_bot: bool = False
    pvp_stats: bool = True
    placement: Placement | None = None
    player_class: Label = Field(default=None, alias="class")
    score: Score | None = Field(default=None, description="The player's own")
    team_score: Score | None = Field(default=None, description="The same for everyone on a side")
    rating_after: Score | None = Field(default=None, description="By your own backend, to compare with ours")


class KillIn(Body):
    killed_at: Moment
    victim_id: Text
    killer_id: Text | None = None
    weapon: Label = None
    arms_level: ArmsLevel | None = None


class ResultIn(Call):
    match_id: Text
    played_at: Moment
    mode: AnyMode
    players: list[ScoreLineIn] = Field(min_length=1, max_length=MAX_ROSTER)
    pvp_stats: bool = True
    map: Label = None
    duration: Seconds | None = None
    kills: list[KillIn] = Field(
        default=[], max_length=MAX_KILLS, description="The whole feed, for kill skill"
    )
