"""What the sums of many trials come to, as figures and as a paragraph for patch notes."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from matchmaking.core.health.sum_tables import Row, SumTable, total
from matchmaking.core.health.trials import HIGHER_MEAN, TrialSums
from ratings.core import scoring
from ratings.core.scoring import ENOUGH, Estimate, Measure, Sums

LOBBY_SIZES = (2, 4, 6)


class GapFigures(NamedTuple):
    matches: int
    played: Estimate | None
    balanced: Estimate | None
    worse: int

    @property
    def reduction(self) -> float | None:
        if self.played and self.balanced and self.played.value:
            return 1 - self.balanced.value / self.played.value
        return None


class Backtest(NamedTuple):
    # By the least number of players.
    gaps: dict[int, GapFigures]
    accuracy: Estimate | None
    log_loss: Estimate | None
    brier: Estimate | None
    # Of the lobbies that a draft can split, with its gap as the balanced one.
    drafted: GapFigures

    @property
    def overall(self) -> GapFigures:
        return self.gaps[LOBBY_SIZES[0]]

    @property
    def worse(self) -> int:
        return self.overall.worse

    @property
    def rating_predicts(self) -> bool:
        """Says whether favourites win clearly more than half the time, and chances beat a coin's."""
        if not (self.accuracy and self.log_loss):
            return False
        return self.accuracy.low > 0.5 and self.log_loss.value < scoring.log_loss.coin_flip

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
        """The notes hold no rating, and speak of smaller gaps only if gaps are shown to matter."""
        if not (self.overall.played and self.overall.balanced):
            return "There is no rated match to test yet."
        played, balanced = self.overall.played.value, self.overall.balanced.value
        if self.overall.matches < ENOUGH:
            return f"Too few matches to tell: {self.overall.matches} so far, where {ENOUGH} are needed."
        picked = self.accuracy
        lines = [f"We tested our rating on {self.overall.matches:,} past matches."]
        if picked:
            interval = f"95% interval {picked.low:.0%} to {picked.high:.0%}"
            lines.append(f"The higher-rated team won {picked.value:.0%} of the time ({interval}).")
        if not self.rating_predicts:
            lines.append(
                "That does not show that it can tell how even two teams are, so we cannot yet say that "
                "splitting by it makes games closer."
            )
            return " ".join(lines)
        lines.append(
            f"By that rating, the average gap between the teams was {played:.0f} points, and with the "
            f"closest split it would have been {balanced:.0f}."
        )
        lines += [
            f"With {size} or more players it is {gaps.reduction:.0%} smaller ({gaps.matches:,} matches)."
            for size, gaps in self.gaps.items()
            if size > LOBBY_SIZES[0] and gaps.reduction is not None and gaps.reduction > 0
        ]
        return " ".join([*lines, "No rating is exact, so real games will gain less than that."])


def backtest(sums: TrialSums) -> Backtest:
    def of_at_least(size: int) -> GapFigures:
        return gap_figures(row for players, row in sums.gaps.items() if int(players) >= size)

    return Backtest(
        {size: of_at_least(size) for size in LOBBY_SIZES},
        score(HIGHER_MEAN, sums.scores),
        score(scoring.log_loss, sums.scores),
        score(scoring.brier, sums.scores),
        gap_figures(sums.drafted.values()),
    )


def score(measure: Measure, scores: SumTable) -> Estimate | None:
    return measure.estimate(Sums._make(scores.get(measure.label, Sums())))


def gap_figures(rows: Iterable[Row]) -> GapFigures:
    summed = total(rows)
    if not summed:
        return GapFigures(0, None, None, 0)
    matches, worse, played, balanced = int(summed[0]), int(summed[1]), summed[2:4], summed[4:]
    return GapFigures(matches, Sums(matches, *played).mean(0), Sums(matches, *balanced).mean(0), worse)
