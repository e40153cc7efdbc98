"""Step 4: each level band makes its own lobbies, lowest first, and passes on whoever is left over."""

from collections import Counter
from collections.abc import Iterator, Sequence

from more_itertools import map_reduce

from matchmaking.core.queue_wave.rules import Band, WaveRules
from matchmaking.core.queue_wave.shapes import Sizes, choose_lobbies, total
from matchmaking.core.queue_wave.tickets import Ticket, first_of_each_size


def share_out(
    playing: Sequence[Ticket], side_size: int, rules: WaveRules
) -> Iterator[tuple[Band, list[Ticket], list[Sizes]]]:
    """Yields each band with its tickets, and the lobbies that they fill exactly."""

    def nearness_to_next_band(ticket: Ticket) -> tuple[float, float]:
        return ticket.level or rules.high_band_from, ticket.matched_rating(rules)

    by_band = map_reduce(playing, lambda ticket: rules.band(ticket.level))
    later_bands = _sizes(playing)
    left_over: list[Ticket] = []
    for band, own in sorted(by_band.items()):
        later_bands -= _sizes(own)
        pool = sorted(left_over + own, key=nearness_to_next_band)
        lobbies = choose_lobbies(_sizes(pool), later_bands, side_size)
        staying, left_over = first_of_each_size(pool, total(lobbies))
        yield band, staying, lobbies


def _sizes(tickets: Sequence[Ticket]) -> Sizes:
    return Counter(ticket.size for ticket in tickets)
