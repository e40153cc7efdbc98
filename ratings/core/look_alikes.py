"""Finds the names that may be slips for one another."""

from array import array
from collections.abc import Iterable
from itertools import combinations

import numpy as np

SHORTEST_WITH_A_SLIP = 4
# A larger group of look-alikes is a naming scheme, such as Bot A to Bot Z.
MOST_ALIKE = 4


def look_alikes(plain_names: dict[str, str], new: Iterable[str]) -> list[tuple[str, str]]:
    """Returns the pairs, each with a `new` name in it, that differ by one letter or one swap of letters.

    `plain_names` gives each name without case, accents or punctuation. Digits tell players apart.
    """
    names, newcomers = sorted(plain_names), set(new)
    # A name has a remnant for each of its letters, so only their hashes are kept.
    hashes, owners = array("q"), array("i")
    for number, name in enumerate(names):
        remnants = _remnants(plain_names[name])
        hashes.extend(map(hash, remnants))
        owners.extend([number] * len(remnants))

    # Sorting brings together the names that share a remnant.
    order = np.argsort(hashes, kind="stable")
    _, starts, sizes = np.unique(np.asarray(hashes)[order], return_index=True, return_counts=True)
    is_shared = (sizes > 1) & (sizes <= MOST_ALIKE)
    pairs: set[tuple[str, str]] = set()
    for start, size in zip(starts[is_shared], sizes[is_shared], strict=True):
        group = [names[owners[place]] for place in order[start : start + size]]
        pairs.update(pair for pair in combinations(group, 2) if newcomers.intersection(pair))
    return sorted(pairs)


def _remnants(plain: str) -> set[str]:
    """Gives the name itself, and what is left of it without each of its letters."""
    if len(plain) < SHORTEST_WITH_A_SLIP:
        return {plain} - {""}
    letters = (position for position, character in enumerate(plain) if not character.isdigit())
    return {plain, *(plain[:position] + plain[position + 1 :] for position in letters)}
