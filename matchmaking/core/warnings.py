"""What a moderator should notice about a lobby. Common things are notes, not warnings."""

from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from matchmaking.core.parties import LobbyPlace, Side, Split, members
from matchmaking.core.rules import BalanceRules
from ratings.core.numbers import mean, root_mean_square
from ratings.core.records import Appearance


class Concern(StrEnum):
    UNEVEN = "uneven"
    PARTY_SHAPES = "party_shapes"
    WIDE_PARTY = "wide_party"
    SPREAD = "spread"
    LEAVER = "leaver"
    NOT_AS_PROPOSED = "not_as_proposed"

    @property
    def label(self) -> str:
        return {
            Concern.UNEVEN: "Uneven sides",
            Concern.PARTY_SHAPES: "Parties do not mirror",
            Concern.WIDE_PARTY: "Wide party",
            Concern.SPREAD: "Different spreads",
            Concern.LEAVER: "Leaver",
            Concern.NOT_AS_PROPOSED: "Not as proposed",
        }[self]


class Finding(NamedTuple):
    concern: Concern
    detail: str


def split_warnings(split: Split, rules: BalanceRules) -> Iterator[Finding]:
    """What can be seen before the match is played."""
    if split.head_count_difference:
        yield Finding(Concern.UNEVEN, "The sides were {}v{}.".format(*split.sizes))

    groups_1, groups_2 = ([size for size in _party_sizes(side) if size > 1] for side in split)
    if groups_1 != groups_2:
        shapes = ("+".join(map(str, _party_sizes(side))) for side in split)
        yield Finding(Concern.PARTY_SHAPES, "Parties of {} faced {}.".format(*shapes))

    ratings = ([member.rating for member in party] for party in split.parties)
    widest = max(max(party) - min(party) for party in ratings)
    if widest >= rules.wide_party_range:
        yield Finding(Concern.WIDE_PARTY, f"Members of one party were {widest:.0f} points apart.")

    spread_1, spread_2 = map(_spread, split)
    comparable = min(split.sizes) > 1 and split.gap() <= rules.close_gap
    if comparable and abs(spread_1 - spread_2) >= rules.spread_difference:
        detail = f"The means were close, but ratings varied by ±{spread_1:.0f} against ±{spread_2:.0f}."
        yield Finding(Concern.SPREAD, detail)


def play_warnings(humans: Sequence[Appearance], lobby: Mapping[int, LobbyPlace]) -> Iterator[Finding]:
    """What happened afterwards."""
    proposed = {player: place.team for player, place in lobby.items() if place.team}
    if leavers := sum(human.left for human in humans):
        yield Finding(Concern.LEAVER, f"{_players(leavers)} left before the end.")

    kept = [human.team == proposed[human.player] for human in humans if human.player in proposed]
    # The same teams under each other's numbers are still the same teams.
    if moved := min(kept.count(True), kept.count(False)):
        yield Finding(Concern.NOT_AS_PROPOSED, f"{_players(moved)} played on the other side than proposed.")


def quiet_notes(humans: Sequence[Appearance], provisional: int, rare_classes: Sequence[str]) -> Iterator[str]:
    if provisional * 2 > len(humans):
        yield f"{provisional} of {len(humans)} players were provisional, so the ratings were rough."
    if late := sum(human.joined_late for human in humans):
        yield f"{_players(late)} joined late, after the sides were chosen."
    for name in rare_classes:
        yield f"{name} is a rarely played class."


def _party_sizes(side: Side) -> list[int]:
    return sorted(map(len, side), reverse=True)


def _spread(side: Side) -> float:
    ratings = [member.rating for member in members(side)]
    centre = mean(ratings)
    return root_mean_square([rating - centre for rating in ratings])


def _players(count: int) -> str:
    return "1 player" if count == 1 else f"{count} players"
