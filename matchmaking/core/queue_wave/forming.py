"""One wave, from the queue to its lobbies. The package's docstring lists the steps."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from more_itertools import map_reduce

from matchmaking.core.aims import CLOSEST_MEANS, Aim
from matchmaking.core.decisions import RUNNERS_UP, Decision, Handicap, WaveTerms, given_sides, record_choice
from matchmaking.core.queue_wave.rules import PUBLISHED_WAVES, Band, WaveRules
from matchmaking.core.queue_wave.shapes import Sizes, choose_lobbies, pack_sides, total
from matchmaking.core.queue_wave.tickets import Ticket, Wait, first_of_each_size
from matchmaking.core.splits import closest_equal_splits, count_mirrored_splits
from ratings.core.catalogue import AnyRules


class FormedLobby(NamedTuple):
    number: int
    match_id: str
    band: Band
    tickets: list[Ticket]
    decision: Decision

    def side(self, team: int) -> list[Ticket]:
        return [t for t in self.tickets if self.decision.chosen.team_of(t.entrants[0].player) == team]

    def shape(self, team: int) -> list[int]:
        return sorted((ticket.size for ticket in self.side(team)), reverse=True)

    @property
    def mirrored(self) -> bool:
        return self.shape(1) == self.shape(2)


class FormedWave(NamedTuple):
    lobbies: list[FormedLobby]
    waiting: list[tuple[Ticket, Wait]]


def match_id_of(wave_id: str, number: int) -> str:
    return f"{wave_id}-{number}"


def form_wave(
    wave_id: str,
    queue: Sequence[Ticket],
    side_size: int,
    rating_rules: AnyRules,
    rules: WaveRules = PUBLISHED_WAVES,
    aim: Aim = CLOSEST_MEANS,
) -> FormedWave:
    playing, waiting = seat(queue, side_size)
    filled = [
        (tickets, band)
        for band, band_tickets, lobbies in share_out(playing, side_size, rules)
        for tickets in fill(band_tickets, lobbies, rules)
    ]
    lobbies = []
    # Numbered by who queued first: the order of filling would tell a server who is rated highest.
    for number, (tickets, band) in enumerate(sorted(filled), 1):
        match_id = match_id_of(wave_id, number)
        decision = decide_sides(tickets, match_id, rating_rules, rules, aim)
        lobbies.append(FormedLobby(number, match_id, band, tickets, decision))
    return FormedWave(lobbies, waiting)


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


def decide_sides(
    tickets: Sequence[Ticket], match_id: str, rating_rules: AnyRules, rules: WaveRules, aim: Aim
) -> Decision:
    """The handicaps choose the split, but the record holds the real ratings."""
    aim = aim._replace(even_chance=False)  # A wave always compares rating sums.
    real = {ticket.matched_party(rules): ticket.party for ticket in tickets}
    matched = list(real)
    mirrored_splits = count_mirrored_splits(matched)
    counted = {aim.counted(party, rating_rules) if aim.party_credit else party: party for party in matched}
    side_credit = aim.for_side_1(matched, rating_rules)
    found = closest_equal_splits(
        list(counted), 1 + RUNNERS_UP, mirrored=mirrored_splits > 0, side_credit=side_credit
    )
    best = given_sides([split.map(counted.__getitem__) for split in found], match_id, rating_rules, aim)
    handicaps = [
        Handicap(entrant.player, entrant.level, points)
        for ticket in tickets
        for entrant in ticket.entrants
        if entrant.level and (points := rules.handicap(entrant.level))
    ]
    return record_choice(
        list(real.values()),
        [split.map(real.__getitem__) for split in best],
        rating_rules,
        aim,
        wave=WaveTerms(mirrored_splits, handicaps, matched_gap=aim.gap(best[0], rating_rules)),
    )
