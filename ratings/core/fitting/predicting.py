"""Each match's win chance under either model, from the matches before it."""

from collections.abc import Mapping, Sequence

from ratings.core.records import LevelReport, MatchRecord
from ratings.core.replay import Replay
from ratings.core.rules import Rules
from ratings.core.scoring import Prediction
from ratings.core.seeding import Origins
from ratings.core.team_skill import TeamSkillRules
from ratings.core.team_skill.trials import Trials

Levels = Mapping[int, Sequence[LevelReport]]


def predict(
    matches: Sequence[MatchRecord], rules: Rules | TeamSkillRules, levels: Levels | None = None
) -> list[Prediction]:
    """Give it rateable matches, in order. Each is predicted before it is learned from."""
    if isinstance(rules, TeamSkillRules):
        chances = Trials(matches, rules).win_chances([rules])[:, 0].tolist()
    else:
        chances = glicko_chances(matches, rules, levels)
    return list(map(Prediction, chances, winners_of(matches)))


def glicko_chances(matches: Sequence[MatchRecord], rules: Rules, levels: Levels | None) -> list[float]:
    replay = Replay(rules, Origins(rules, levels or {}))
    chances = []
    for match in matches:
        outcome = replay.play(match)
        if outcome.forecast is None:
            raise ValueError(f"Match {match.match_id} is not rateable.")
        chances.append(outcome.forecast.win_chance)
    return chances


def winners_of(matches: Sequence[MatchRecord]) -> list[int]:
    winners = [match.winner for match in matches if match.winner is not None]
    if len(winners) < len(matches):
        raise ValueError("A match with no result is not rateable.")
    return winners
