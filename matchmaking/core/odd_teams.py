"""What becomes of a scoreboard's lines whose team is neither 1 nor 2."""

from collections.abc import Mapping, Set
from typing import NamedTuple

from ratings.core.records import SIDES, has_sides

SPECTATOR_WORDS = {"spectator", "spectators", "spectating", "spec", "observer", "observers"}


class OddTeams(NamedTuple):
    """Each set holds positions on the scoreboard."""

    spectators: set[int]
    flawed: set[int]
    # A mode without sides may have any number of squads. Keeping the first two would favour them.
    are_squads: bool = False


def judge_odd_teams(
    mode: str | None, teams: Set[object], odd: Mapping[int, str], with_result: Set[int]
) -> OddTeams:
    """`teams` are all that appear, and `odd` gives the odd ones as written. An unknown `mode` is `None`."""
    undecided = odd.keys() - with_result
    declared = {position for position in undecided if odd[position].strip().casefold() in SPECTATOR_WORDS}
    if mode is not None and not has_sides(mode):
        return OddTeams(declared, set(), are_squads=len(odd) > len(declared))
    # If a side is missing, they are more likely that side under another name, such as 0 or Blue.
    spectators = undecided if teams >= set(SIDES) else declared
    return OddTeams(spectators, odd.keys() - spectators)
