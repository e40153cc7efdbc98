"""How short sides have fared on this site. It stands in for a win chance that ignores the head count."""

from collections import Counter
from typing import NamedTuple

from django.db.models import Count, Q

from elefrac_admin.wording import counted
from matchmaking.core.warnings import Concern
from matchmaking.models import MatchWarning
from ratings.core.records import SIDES, Winner
from ratings.models import Generation, Match

UNEVEN_GAMES_COUNTED = 500


class Tally(NamedTuple):
    won: int
    games: int

    def __str__(self) -> str:
        return f"{self.won:,} of {counted(self.games, 'game')} ({self.won / self.games:.0%})"


def how_short_sides_fare(live: Generation, sizes: tuple[int, int]) -> str:
    """Tells of the sides that were as many players short as the smaller of these. Draws are left out."""
    few, many = sorted(sizes)
    results, is_all = _short_sides_results(live)
    short_by = "a player short" if many - few == 1 else f"{many - few} players short"
    as_short = _tally(results, [shape for shape, _ in results if shape[1] - shape[0] == many - few])
    if not as_short.games:
        return f"No side here has {'yet' if is_all else 'lately'} won or lost a rated game while {short_by}."
    where = "Here" if is_all else f"In the latest {UNEVEN_GAMES_COUNTED} uneven games here"
    sentence, same_shape = (
        f"{where}, sides that were {short_by} won {as_short}",
        _tally(results, [(few, many)]),
    )
    if 0 < same_shape.games < as_short.games:
        sentence += f", and {same_shape} as a {few}v{many}"
    return f"{sentence}."


def _short_sides_results(live: Generation) -> tuple[Counter[tuple[tuple[int, int], bool]], bool]:
    """Counts games by their sizes and by whether the smaller side won. Also says whether those are all."""
    uneven = MatchWarning.objects.filter(generation=live, concern=Concern.UNEVEN).order_by("-match_id")
    keys = list(uneven.values_list("match", flat=True)[: UNEVEN_GAMES_COUNTED + 1])
    humans = {
        f"size_{side}": Count("participants__player", filter=Q(participants__team=side)) for side in SIDES
    }
    decided = Match.objects.filter(pk__in=keys[:UNEVEN_GAMES_COUNTED], winner__in=SIDES)
    rows = decided.values("pk").annotate(**humans).values_list("winner", *humans)
    results = Counter(
        ((min(size_1, size_2), max(size_1, size_2)), (winner == Winner.SIDE_1) == (size_1 < size_2))
        for winner, size_1, size_2 in rows
    )
    return results, len(keys) <= UNEVEN_GAMES_COUNTED


def _tally(results: Counter[tuple[tuple[int, int], bool]], shapes: list[tuple[int, int]]) -> Tally:
    won, lost = (sum(results[shape, outcome] for shape in set(shapes)) for outcome in (True, False))
    return Tally(won, won + lost)
