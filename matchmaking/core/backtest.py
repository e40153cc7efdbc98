"""Sets the sides as played against the closest split of the same lobby, on the ratings from before it."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from matchmaking.core.parties import Member, Split, members
from matchmaking.core.splits import MAX_PLAYERS, TIE, closest_splits
from matchmaking.core.tier_draft import drafted_split
from matchmaking.core.warnings import split_as_played
from ratings.core import scoring
from ratings.core.replay import Outcome
from ratings.core.scoring import Estimate, Prediction

LOBBY_SIZES = (2, 4, 6)
# With fewer matches, an interval is so wide that it would only mislead.
ENOUGH = 30


class Trial(NamedTuple):
    """One rated match. A lobby too large to split has its played gap as its balanced one."""

    match_key: int
    played_at: datetime
    mode: str
    players: int
    gap_played: float
    gap_balanced: float
    worse: bool
    mean_lead: float
    chance: float
    winner: int
    # What a tier draft would have left; `None` for an odd number of players.
    gap_drafted: float | None = None

    @property
    def prediction(self) -> Prediction:
        return Prediction(self.chance, self.winner)


class GapFigures(NamedTuple):
    matches: int
    played: Estimate | None
    balanced: Estimate | None

    @property
    def reduction(self) -> float | None:
        if self.played and self.balanced and self.played.value:
            return 1 - self.balanced.value / self.played.value
        return None


class Backtest(NamedTuple):
    # By the least number of players.
    gaps: dict[int, GapFigures]
    worse: int
    accuracy: Estimate | None
    log_loss: Estimate | None
    brier: Estimate | None
    # Of the lobbies that a draft can split, with its gap as the balanced one.
    drafted: GapFigures

    @property
    def overall(self) -> GapFigures:
        return self.gaps[LOBBY_SIZES[0]]

    def figures(self) -> dict[str, Any]:
        def value(estimate: Estimate | None) -> float | None:
            return estimate.value if estimate else None

        def of(gaps: GapFigures) -> dict[str, Any]:
            means = {"mean_gap_actual": value(gaps.played), "mean_gap_balanced": value(gaps.balanced)}
            return {"matches": gaps.matches, **means, "reduction": gaps.reduction}

        return of(self.overall) | {
            "worse": self.worse,
            "decided": self.accuracy.n if self.accuracy else 0,
            "accuracy": value(self.accuracy),
            "accuracy_interval": self.accuracy and [self.accuracy.low, self.accuracy.high],
            "log_loss": value(self.log_loss),
            "brier": value(self.brier),
            "tier_draft": of(self.drafted),
            **{f"players_{size}_or_more": of(self.gaps[size]) for size in LOBBY_SIZES[1:]},
        }

    def patch_notes(self) -> str:
        """It holds no player's rating."""
        if not (self.overall.played and self.overall.balanced):
            return "There is no rated match to test yet."
        played, balanced = self.overall.played.value, self.overall.balanced.value
        if self.overall.matches < ENOUGH:
            return f"Too few matches to tell: {self.overall.matches} so far, where {ENOUGH} are needed."
        lines = [
            f"We tried the closest split on {self.overall.matches:,} past matches.",
            f"The average gap between the teams was {played:.0f} points, and would have been {balanced:.0f}.",
        ]
        lines += [
            f"With {size} or more players it is {gaps.reduction:.0%} smaller ({gaps.matches:,} matches)."
            for size, gaps in self.gaps.items()
            if size > LOBBY_SIZES[0] and gaps.reduction is not None and gaps.reduction > 0
        ]
        lines.append(f"Lobbies made worse: {self.worse or 'none'}.")
        if picked := self.accuracy:
            interval = f"95% interval {picked.low:.0%} to {picked.high:.0%}"
            lines.append(f"The higher-rated team won {picked.value:.0%} of the time ({interval}).")
        return " ".join(lines)


def played_split(outcome: Outcome) -> Split:
    seated = (Member(change.player, change.rating_before, change.rd_before) for change in outcome.changes)
    return split_as_played(zip(outcome.match.humans, seated, strict=True))


def trial_of(outcome: Outcome, tiers: Mapping[int, str]) -> Trial:
    match, forecast, played = outcome.match, outcome.forecast, played_split(outcome)
    if forecast is None or match.winner is None:
        raise ValueError(f"{match.match_id} is not rated.")
    best = closest_splits(played.side_1 + played.side_2)[0] if len(match.humans) <= MAX_PLAYERS else played
    worse = (played.head_count_difference, played.gap() + TIE) < (best.head_count_difference, best.gap())
    drafted = drafted_split(members(played.side_1 + played.side_2), tiers, match.match_id)
    lobby = (match.key, match.played_at, str(match.mode), len(match.humans))
    return Trial(
        *lobby,
        played.gap(),
        best.gap(),
        worse,
        forecast.mean_1 - forecast.mean_2,
        forecast.win_chance,
        match.winner,
        drafted.gap() if drafted else None,
    )


def gap_figures(trials: Sequence[Trial]) -> GapFigures:
    played, balanced = [t.gap_played for t in trials], [t.gap_balanced for t in trials]
    return GapFigures(len(trials), scoring.mean_estimate(played, 0), scoring.mean_estimate(balanced, 0))


def backtest(trials: Sequence[Trial]) -> Backtest:
    predictions = [trial.prediction for trial in trials]
    by_higher_mean = [
        Prediction(0.5 if not t.mean_lead else float(t.mean_lead > 0), t.winner) for t in trials
    ]
    return Backtest(
        {size: gap_figures([trial for trial in trials if trial.players >= size]) for size in LOBBY_SIZES},
        sum(trial.worse for trial in trials),
        scoring.accuracy(by_higher_mean),
        scoring.log_loss(predictions),
        scoring.brier(predictions),
        gap_figures([t._replace(gap_balanced=t.gap_drafted) for t in trials if t.gap_drafted is not None]),
    )
