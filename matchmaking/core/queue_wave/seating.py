"""Steps 1 and 2: who plays in this wave, and why the others wait."""

from collections import Counter
from collections.abc import Sequence

from matchmaking.core.queue_wave.shapes import Sizes, pack_sides, total
from matchmaking.core.queue_wave.tickets import Ticket, Wait, first_of_each_size


def seat(queue: Sequence[Ticket], side_size: int) -> tuple[list[Ticket], list[tuple[Ticket, Wait]]]:
    """Those who play fill whole lobbies exactly."""
    ready: list[Ticket] = []
    waiting: list[tuple[Ticket, Wait]] = []
    queued: set[int] = set()
    for ticket in sorted(queue):
        players = {entrant.player for entrant in ticket.entrants}
        if not ticket.accepted:
            waiting.append((ticket, Wait.NOT_ACCEPTED))
        elif ticket.size > side_size:
            waiting.append((ticket, Wait.PARTY_TOO_LARGE))
        elif len(players - queued) < ticket.size:
            waiting.append((ticket, Wait.ALREADY_QUEUED))
        else:
            ready.append(ticket)
            queued |= players

    playing, left_over = first_of_each_size(ready, _places([ticket.size for ticket in ready], side_size))
    enough_left = sum(ticket.size for ticket in left_over) >= 2 * side_size
    for ticket in left_over:
        if not enough_left and not playing:
            waiting.append((ticket, Wait.TOO_FEW_PLAYERS))
        elif not enough_left and ticket.position > playing[-1].position:
            waiting.append((ticket, Wait.QUEUED_LAST))
        else:
            waiting.append((ticket, Wait.NO_FIT))
    return playing, sorted(waiting)


def _places(sizes: Sequence[int], side_size: int) -> Sizes:
    """From the back of the queue, drops each party without which as many lobbies still fill."""
    parties, needed = Counter(sizes), set()
    sides = len(pack_sides(parties, side_size)) // 2 * 2
    for size in reversed(sizes):
        if size not in needed:
            fewer = parties - Counter([size])
            if len(pack_sides(fewer, side_size)) >= sides:
                parties = fewer
            else:  # every earlier party of this size is needed too
                needed.add(size)
    return total(pack_sides(parties, side_size)[:sides])
