from typing import Protocol

from ratings.core.lineup import Player


class SkillPlayer(Player, Protocol):
    """What this model's formulas keep on a player's record, beside what every model does."""

    # How much more often than the rules expect they have lately drawn.
    draw_excess: float
    # The square of their RD, which shrinks as each kind of evidence is read.
    variance: float
