"""Step 5: which party sizes make up each lobby. A *shape* is one way to fill a side, such as 3+1+1."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import cache

# How many parties there are of each size: in a side, a lobby or a whole queue.
Sizes = Counter[int]


@cache
def shapes(side_size: int) -> list[Sizes]:
    """Large parties come first, to spare the solos: 5, 4+1, 3+2, 3+1+1, 2+2+1, 2+1+1+1, all solos."""

    def partitions(seats: int, largest: int) -> Iterator[list[int]]:
        if not seats:
            yield []
        for size in range(min(seats, largest), 0, -1):
            yield from ([size, *rest] for rest in partitions(seats - size, size))

    return [Counter(sizes) for sizes in partitions(side_size, side_size)]


def pack_sides(parties: Sizes, side_size: int) -> list[Sizes]:
    """Makes as many of each shape as there are parties for, in turn.

    Up to sides of six, no packing fills more. Beyond that, one sometimes would, but finding it is NP-hard.
    """
    sides = []
    for shape in shapes(side_size):
        if copies := _copies_of(shape, parties):
            sides += [shape] * copies
            parties = parties - _times(shape, copies)
    return sides


def choose_lobbies(band: Sizes, later_bands: Sizes, side_size: int) -> list[Sizes]:
    """A band's lobbies: all that mirror, then any of unlike shapes that the later bands could not avoid."""
    lobbies = _mirrored_lobbies(band, later_bands, side_size)
    band = band - total(lobbies)
    if not later_bands:
        return lobbies + _paired(pack_sides(band, side_size))

    # These parties would wait if only like shapes met.
    everyone = band + later_bands
    unmirrored = everyone - total(_mirrored_lobbies(everyone, Counter(), side_size))
    for lobby in _paired(pack_sides(unmirrored, side_size)):
        if lobby <= band and _all_can_play(band + later_bands - lobby, side_size):
            lobbies.append(lobby)
            band = band - lobby
    return lobbies


def _mirrored_lobbies(band: Sizes, later_bands: Sizes, side_size: int) -> list[Sizes]:
    lobbies = []
    for shape in shapes(side_size):
        lobby = shape + shape
        if copies := _copies_of(lobby, band):
            copies = _copies_to_spare(lobby, copies, band + later_bands, side_size)
            lobbies += [lobby] * copies
            band = band - _times(lobby, copies)
    return lobbies


def _paired(sides: list[Sizes]) -> list[Sizes]:
    """Neighbours in the order of shapes are the most alike."""
    return [first + second for first, second in zip(sides[::2], sides[1::2], strict=True)]


def _copies_to_spare(lobby: Sizes, at_most: int, parties: Sizes, side_size: int) -> int:
    """Solos may not all leave together while a party of four, in any band, needs one of them."""

    def strands_someone(copies: int) -> bool:
        return not _all_can_play(parties - _times(lobby, copies), side_size)

    return bisect_left(range(1, at_most + 1), True, key=strands_someone)


def _all_can_play(parties: Sizes, side_size: int) -> bool:
    return len(pack_sides(parties, side_size)) * side_size == sum(size * n for size, n in parties.items())


def _copies_of(needed: Sizes, parties: Sizes) -> int:
    return min(parties[size] // count for size, count in needed.items())


def _times(parties: Sizes, copies: int) -> Sizes:
    return Counter({size: count * copies for size, count in parties.items()})


def total(groups: list[Sizes]) -> Sizes:
    return Counter(size for group in groups for size in group.elements())
