"""The facts that ratings are derived from, and what is derived."""

from datetime import datetime
from enum import IntEnum, StrEnum
from typing import NamedTuple

SIDES = (1, 2)


class Mode(StrEnum):
    DOMINION = "dominion"
    TEAM_DEATHMATCH = "team_deathmatch"
    TEAM_CLASH = "team_clash"
    BATTLE_ROYALE = "battle_royale"
    FREE_FOR_ALL = "free_for_all"
    CUSTOM = "custom"

    @property
    def label(self) -> str:
        irregular = {Mode.FREE_FOR_ALL: "Free for all", Mode.CUSTOM: "Custom Match"}
        return irregular.get(self) or self.replace("_", " ").title()


MODE_SPELLINGS = {spelling: mode for mode in Mode for spelling in (mode.value, mode.label)}
TEAM_MODES = frozenset({Mode.DOMINION, Mode.TEAM_DEATHMATCH, Mode.TEAM_CLASH})
MODES_WITHOUT_SIDES = frozenset(Mode) - TEAM_MODES
MAX_MODE_KEY = 20


def has_sides(mode: str) -> bool:
    """Every mode that a community adds has two."""
    return mode not in MODES_WITHOUT_SIDES


def mode_of(key: str) -> str:
    """One of the game's six comes back as a `Mode`, and an added one as its key."""
    return MODE_SPELLINGS.get(key, key)


class Result(StrEnum):
    WIN = "win"
    LOSS = "loss"
    DRAW = "draw"


class Winner(IntEnum):
    DRAW = 0
    SIDE_1 = 1
    SIDE_2 = 2


def result_for(team: int, winner: int) -> Result:
    if winner == Winner.DRAW:
        return Result.DRAW
    return Result.WIN if team == winner else Result.LOSS


class Appearance(NamedTuple):
    """One human in one match. `None` means unknown."""

    player: int
    team: int | None = None
    party: int | None = None
    exiles: int | None = None
    assists: int | None = None
    times_exiled: int | None = None
    damage: float | None = None
    left: bool = False
    joined_late: bool = False
    placement: int | None = None
    player_class: str | None = None
    score: float | None = None


class MatchRecord(NamedTuple):
    key: int
    match_id: str
    played_at: datetime
    mode: str
    winner: int | None
    humans: tuple[Appearance, ...]
    had_bots: bool = False
    pvp_stats: bool = True
    voided: bool = False
    team_1_score: float | None = None
    team_2_score: float | None = None
    map: str | None = None
    winners_first: bool = False


class LevelReport(NamedTuple):
    at: datetime
    mage_rank: int | None
    class_mastery: int | None


class Strength(NamedTuple):
    """A player's, or a whole side's, rating and RD at one moment."""

    rating: float
    rd: float


class Standing(NamedTuple):
    """A player's rating after `matches` rated matches, the last of them at `rated_at`.

    `volatility` is Glicko-2's. Team skill has none, and keeps its draw excess in that place. So to show or
    use either, ask `RatingModel.volatility` or `draw_excess`.
    """

    rating: float
    rd: float
    volatility: float
    matches: int = 0
    rated_at: datetime | None = None


class Change(NamedTuple):
    """One line of the ledger: rating_after = rating_before + weight * (for_result + bonus) + catch_up."""

    player: int
    number: int
    rating_before: float
    rd_before: float
    opponent_rating: float
    opponent_rd: float
    score: float
    expected: float
    for_result: float
    impact: float | None
    owed: float | None
    bonus: float
    weight: float
    rating_after: float
    rd_after: float
    volatility_after: float
    catch_up: float = 0.0

    @property
    def change(self) -> float:
        return self.rating_after - self.rating_before


class ScoreTerms(NamedTuple):
    """The first two are parts of a `Change`'s bonus.

    The last was added to the player's side in the forecast.
    """

    for_margin: float = 0.0
    for_own_score: float = 0.0
    side_advantage: float = 0.0


class Forecast(NamedTuple):
    """How two sides compare before they play."""

    mean_1: float
    mean_2: float
    win_chance: float

    @property
    def gap(self) -> float:
        return abs(self.mean_1 - self.mean_2)
