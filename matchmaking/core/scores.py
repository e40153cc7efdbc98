"""Team scores, as files and game servers give them: on every line of a side, or both in one cell."""

import re
from collections.abc import Iterable

from ratings.core.records import SIDES

_SCORE = r"(\d{1,6}(?:\.\d+)?)"
# A spreadsheet takes a typed 3:1 for a time, and saves it as 03:01:00.
_TWO_SCORES = re.compile(rf"(?<![\d.:-]){_SCORE} ?[-–—:x] ?{_SCORE}(?::00)?(?![\d.:-])")
_TIE_BREAK = re.compile(r"\(\d\d?\)")
_WITH_DETAIL = re.compile(r"\d+ ?[-–:] ?\d+ *\([^()]*\d[^()]*\)")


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


def read_final_score(text: str, *, has_sets: bool = False) -> tuple[float, float] | None:
    """Reads 3:1 or 3-1 as it stands, and sets such as 6-4 3-6 7-5 as the numbers of sets won."""
    text = _TIE_BREAK.sub("", text.replace("½", "0.5").replace("1/2", "0.5"))
    if re.sub(r"[\s,;/\[\]()]", "", _TWO_SCORES.sub("", text)):
        return None
    pairs = [(float(first), float(second)) for first, second in _TWO_SCORES.findall(text)]
    # Half-time scores in brackets, as in 3:1 (1:0), are no sets.
    if not has_sets and (len(pairs) == 1 or _WITH_DETAIL.fullmatch(text)):
        return pairs[0]
    return (sum(a > b for a, b in pairs), sum(b > a for a, b in pairs)) if pairs else None
