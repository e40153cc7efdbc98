"""Step 6: puts a band's tickets into its lobbies, from the highest rating down."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate

from matchmaking.core.queue_wave.rules import WaveRules
from matchmaking.core.queue_wave.shapes import Sizes
from matchmaking.core.queue_wave.tickets import Ticket


def fill(tickets: Sequence[Ticket], lobbies: Sequence[Sizes], rules: WaveRules) -> Iterator[list[Ticket]]:
    """The strongest lobby that can be made goes next, so a party gets solos of about its own rating."""
    to_fill = Counter(tuple(sorted(lobby.items())) for lobby in lobbies)
    ladders = {
        size: _Ladder([ticket for ticket in tickets if ticket.size == size], rules)
        for size in {ticket.size for ticket in tickets}
    }
    while to_fill:
        needs = max(to_fill, key=lambda needs: sum(ladders[size].points(count) for size, count in needs))
        yield sorted(ticket for size, count in needs for ticket in ladders[size].take(count))
        to_fill[needs] -= 1
        if not to_fill[needs]:
            del to_fill[needs]


class _Ladder:
    """The tickets of one size, best first."""

    def __init__(self, tickets: Sequence[Ticket], rules: WaveRules) -> None:
        ranked = sorted((-ticket.matched_rating(rules), ticket) for ticket in tickets)
        self._tickets = [ticket for _, ticket in ranked]
        self._points = [0.0, *accumulate(-negated * ticket.size for negated, ticket in ranked)]
        self._taken = 0

    def points(self, count: int) -> float:
        """Sums the ratings of the next tickets."""
        return self._points[self._taken + count] - self._points[self._taken]

    def take(self, count: int) -> list[Ticket]:
        self._taken += count
        return self._tickets[self._taken - count : self._taken]
