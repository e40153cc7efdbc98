"""Sets the sides as played against the closest split of the same lobby, on the ratings from before it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from more_itertools import chunked

from matchmaking.core.health.sum_tables import Row, SumTable, add_up, tabulate
from matchmaking.core.parties import Member, Split, members, split_as_played
from matchmaking.core.splits import MAX_PLAYERS, TIE, closest_splits
from matchmaking.core.tier_draft import drafted_split
from ratings.core import scoring
from ratings.core.replay import Outcome
from ratings.core.scoring import Prediction

WORST_KEPT = 10
MATCHES_AT_ONCE = 2000
# It is scored on the side with the higher mean rating, which need not be the favourite.
HIGHER_MEAN = scoring.accuracy._replace(label="Higher mean")


class LobbyGaps(NamedTuple):
    """One that is too large to split has its played gap as its balanced one."""

    match_key: int
    timestamp: float
    players: int
    gap_played: float
    gap_balanced: float


class Trial(NamedTuple):
    """One rated match."""

    lobby: LobbyGaps
    worse: bool
    mean_lead: float
    prediction: Prediction
    # What a tier draft would have left; `None` for an odd number of players.
    gap_drafted: float | None = None


class TrialSums(NamedTuple):
    """All that is kept of any number of trials."""

    # Rows for `gap_figures`, by number of players.
    gaps: SumTable
    drafted: SumTable
    # `Sums`, by measure.
    scores: SumTable
    worst: Sequence[Sequence[Any]] = ()

    @classmethod
    def of(cls, trials: Sequence[Trial]) -> "TrialSums":
        predictions = [trial.prediction for trial in trials]
        by_higher_mean = [
            Prediction(float(t.mean_lead > 0) if t.mean_lead else 0.5, t.prediction.winner) for t in trials
        ]
        scores = {measure.label: measure.sums(predictions) for measure in scoring.MEASURES}
        return cls(
            tabulate(_gap_entry(t.lobby, t.lobby.gap_balanced, t.worse) for t in trials),
            tabulate(_gap_entry(t.lobby, t.gap_drafted) for t in trials if t.gap_drafted is not None),
            scores | {HIGHER_MEAN.label: HIGHER_MEAN.sums(by_higher_mean)},
            worst_of(trial.lobby for trial in trials),
        )

    @classmethod
    def added(cls, parts: Iterable["TrialSums"]) -> "TrialSums":
        listed = list(parts)
        return cls(
            add_up(part.gaps for part in listed),
            add_up(part.drafted for part in listed),
            add_up(part.scores for part in listed),
            worst_of(lobby for part in listed for lobby in part.worst),
        )

    @property
    def widest_gap(self) -> float:
        return LobbyGaps._make(self.worst[0]).gap_played


def played_split(outcome: Outcome) -> Split:
    seated = (Member(change.player, change.rating_before, change.rd_before) for change in outcome.changes)
    return split_as_played(zip(outcome.match.humans, seated, strict=True))


def prediction_of(outcome: Outcome) -> Prediction:
    if outcome.forecast is None or outcome.match.winner is None:
        raise ValueError(f"{outcome.match.match_id} is not rated.")
    return Prediction(outcome.forecast.win_chance, outcome.match.winner)


def trial_of(outcome: Outcome, tiers: Mapping[int, str]) -> Trial:
    match, forecast, played = outcome.match, outcome.forecast, played_split(outcome)
    parties, players = played.parties, len(match.humans)
    best = closest_splits(parties)[0] if players <= MAX_PLAYERS else played
    gap, best_gap = played.gap(), best.gap()
    drafted = drafted_split(members(parties), tiers, match.match_id)
    return Trial(
        LobbyGaps(match.key, match.played_at.timestamp(), players, gap, best_gap),
        (played.head_count_difference, gap + TIE) < (best.head_count_difference, best_gap),
        forecast.mean_1 - forecast.mean_2 if forecast else 0.0,
        prediction_of(outcome),
        drafted.gap() if drafted else None,
    )


def sum_trials(trials: Iterable[Trial]) -> TrialSums:
    """Holds only a few of them at a time."""
    return TrialSums.added(map(TrialSums.of, chunked(trials, MATCHES_AT_ONCE)))


def worst_of(lobbies: Iterable[Sequence[Any]]) -> list[LobbyGaps]:
    """The widest gaps first and, of equal ones, the earliest."""
    listed = map(LobbyGaps._make, lobbies)
    return sorted(listed, key=lambda lobby: (-lobby.gap_played, lobby.timestamp))[:WORST_KEPT]


def _gap_entry(lobby: LobbyGaps, balanced: float, worse: bool = False) -> tuple[str, Row]:
    return str(lobby.players), (1, int(worse), lobby.gap_played, lobby.gap_played**2, balanced, balanced**2)
