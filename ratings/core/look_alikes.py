"""Finds the names that may be slips for one another."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations

SHORTEST_WITH_A_SLIP = 4
# A larger group of look-alikes is a naming scheme, such as Bot A to Bot Z.
MOST_ALIKE = 4


def look_alikes(plain_names: dict[str, str], new: Iterable[str]) -> list[tuple[str, str]]:
    """Returns the pairs, each with a `new` name in it, that differ by one letter or one swap of letters.

    `plain_names` gives each name without case, accents or punctuation. Digits tell players apart.
    """
    by_remnant = defaultdict(set)
    for name, plain in plain_names.items():
        by_remnant[plain].add(name)
        for position, character in enumerate(plain):
            if len(plain) >= SHORTEST_WITH_A_SLIP and not character.isdigit():
                by_remnant[plain[:position] + plain[position + 1 :]].add(name)
    newcomers = set(new)
    groups = (sorted(names) for remnant, names in by_remnant.items() if remnant and len(names) <= MOST_ALIKE)
    return sorted(
        {pair for names in groups for pair in combinations(names, 2) if newcomers.intersection(pair)}
    )
