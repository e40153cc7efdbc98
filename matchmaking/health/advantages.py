"""The advantages in words. A sentence, and the chart's point beside it, come from one `Statement`."""

from typing import NamedTuple

from elefrac_admin.wording import counted, number
from matchmaking.core.advantages import Advantage, Advantages, Kind
from ratings.core.scoring import ENOUGH, Estimate
from ratings.models import mode_label

# From this standard error on, a figure's last digit is noise.
ROUNDED_TO_TENS_FROM = 15
# Each is a label, a sentence's subject, the games that show it, and the sign for the side that has it.
_SUBJECTS = {
    Kind.MISSING_PLAYER: ("Missing player", "A missing player", "with uneven sides", -1),
    Kind.PARTY: ("Party", "Each teammate in a party", "where the sides' parties differ", 1),
    Kind.LATE_JOINER: ("Late joiner", "A late joiner", "that someone joined late", -1),
    Kind.LEAVER: ("Leaver", "A leaver", "that someone left", -1),
}


class Statement(NamedTuple):
    label: str
    sentence: str
    # It is the rounded points for the side that has it, or `None` with too few games.
    worth: Estimate | None


def statements(advantages: Advantages) -> list[Statement]:
    missing, party, late, leaver = (
        _statement(advantages.overall[kind], label, subject, f" {games}", sign)
        for kind, (label, subject, games, sign) in _SUBJECTS.items()
    )
    sides = [_about_a_side(side, mode_label(mode)) for mode, side in advantages.sides.items()]
    if len(sides) != 1:
        sides.insert(0, _about_a_side(advantages.overall[Kind.SIDE_1], "all modes" if sides else ""))
    return [missing, party, *sides, late, leaver]


def left_out(advantages: Advantages) -> str:
    if not advantages.winners_first:
        return ""
    games = counted(advantages.winners_first, "game")
    return f"The winners seem to be listed first in {games}, so those say nothing about sides."


def _about_a_side(advantage: Advantage, mode: str) -> Statement:
    side, where = 2 if advantage.is_known and advantage.points < 0 else 1, f" in {mode}" if mode else ""
    return _statement(
        advantage, f"Side {side}{where}", f"Being side {side}{where}", "", 1 if side == 1 else -1
    )


def _statement(advantage: Advantage, label: str, subject: str, games: str, sign: int) -> Statement:
    if not advantage.is_known:
        more = counted(ENOUGH - advantage.matches, "more game")
        return Statement(label, f"{subject} cannot be priced yet: that takes {more}{games}.", None)
    places = -1 if advantage.error >= ROUNDED_TO_TENS_FROM else 0
    points = round(sign * advantage.points, places)
    low, high = sorted(round(sign * end, places) for end in (advantage.low, advantage.high))
    verb, shown = ("costs", (-points, -high, -low)) if points < 0 else ("is worth", (points, low, high))
    figures = f"{counted(int(shown[0]), 'point')} ({number(shown[1])} to {number(shown[2])})"
    sentence = f"{subject} {verb} about {figures}, from {counted(advantage.matches, 'game')}."
    if low <= 0 <= high:
        sentence += " It may make no difference."
    return Statement(label, sentence, Estimate(points, low, high, advantage.matches))
