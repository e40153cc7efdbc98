"""Team scores, which files and game servers repeat on every line of a side."""

from collections.abc import Iterable

from ratings.core.records import SIDES


def team_scores(lines: Iterable[tuple[object, float | None]]) -> tuple[dict[str, float], bool]:
    """Takes each line's team and team score. It also says whether a side had several, and so has none."""
    given = {line for line in lines if line[1] is not None}
    scores, differ = {}, False
    for side in SIDES:
        own = [score for team, score in given if team == side and score is not None]
        if len(own) == 1:
            scores[f"team_{side}_score"] = own[0]
        differ |= len(own) > 1
    return scores, differ
