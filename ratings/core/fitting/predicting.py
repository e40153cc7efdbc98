"""Each match's win chance under either model, from the matches before it."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from ratings.core.rating_models import AnyRules
from ratings.core.records import LevelReport, MatchRecord
from ratings.core.replay import Replay
from ratings.core.rules import Rules
from ratings.core.scoring import Prediction
from ratings.core.seeding import Origins
from ratings.core.team_skill import TeamSkillRules
from ratings.core.team_skill.trials import Forecaster

Levels = Mapping[int, Sequence[LevelReport]]


def predict(
    matches: Iterable[MatchRecord], rules: AnyRules, levels: Levels | None = None
) -> list[Prediction]:
    return list(map(predictor(rules, levels), matches))


def predictor(rules: AnyRules, levels: Levels | None = None) -> Callable[[MatchRecord], Prediction]:
    """Call it with rateable matches, in order. Each is predicted, learned from and let go."""
    play = (
        Forecaster(rules).play
        if isinstance(rules, TeamSkillRules)
        else _glicko_forecaster(rules, levels or {})
    )
    return lambda match: Prediction(winner=winner_of(match), chance=play(match))


def winner_of(match: MatchRecord) -> int:
    if match.winner is None:
        raise ValueError("A match with no result is not rateable.")
    return match.winner


def _glicko_forecaster(rules: Rules, levels: Levels) -> Callable[[MatchRecord], float]:
    replay = Replay(rules, Origins(rules, levels))

    def play(match: MatchRecord) -> float:
        if (forecast := replay.play(match).forecast) is None:
            raise ValueError(f"Match {match.match_id} is not rateable.")
        return forecast.win_chance

    return play
