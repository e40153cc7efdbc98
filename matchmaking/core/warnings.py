"""What a moderator should notice about a lobby. Common things are notes, not warnings."""

from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from matchmaking.core.parties import LobbyPlace
from matchmaking.core.rules import BalanceRules
from matchmaking.core.warning_figures import LOBBY_PLACE, Figures, figures_of
from ratings.core.batches import Batch
from ratings.core.ledger import Array
from ratings.core.records import SIDES, Appearance, MatchRecord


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


def concerns_in(figures: Figures, rules: BalanceRules) -> dict[Concern, Array]:
    """Says, for each concern, whether each match has it."""
    comparable = (np.minimum(figures.size_1, figures.size_2) > 1) & (figures.gap <= rules.close_gap)
    return {
        Concern.UNEVEN: figures.size_1 != figures.size_2,
        Concern.PARTY_SHAPES: figures.has_unlike_parties,
        Concern.WIDE_PARTY: figures.widest_party >= rules.wide_party_range,
        Concern.SPREAD: comparable & (abs(figures.spread_1 - figures.spread_2) >= rules.spread_difference),
        Concern.LEAVER: figures.leavers > 0,
        Concern.NOT_AS_PROPOSED: figures.moved > 0,
    }


def match_warnings(
    match: MatchRecord, ratings: Sequence[float], lobby: Mapping[int, LobbyPlace], rules: BalanceRules
) -> list[Finding]:
    """Puts one match's concerns into words. `ratings` are those of its humans before it."""
    places = [(0, player, place.team or 0, place.party or 0) for player, place in lobby.items()]
    figures = figures_of(Batch.of([match]), np.array(ratings, float), np.array(places, LOBBY_PLACE))
    sizes, shapes = (figures.size_1[0], figures.size_2[0]), []
    for side, size in zip(SIDES, sizes, strict=True):
        parties = sorted(figures.parties.size[figures.parties.team == side].tolist(), reverse=True)
        shapes.append("+".join(map(str, parties + [1] * (size - sum(parties)))))
    spreads = f"±{figures.spread_1[0]:.0f} against ±{figures.spread_2[0]:.0f}"
    details = {
        Concern.UNEVEN: "The sides were {}v{}.".format(*sizes),
        Concern.PARTY_SHAPES: "Parties of {} faced {}.".format(*shapes),
        Concern.WIDE_PARTY: f"Members of one party were {figures.widest_party[0]:.0f} points apart.",
        Concern.SPREAD: f"The means were close, but ratings varied by {spreads}.",
        Concern.LEAVER: f"{_players(int(figures.leavers[0]))} left before the end.",
        Concern.NOT_AS_PROPOSED: f"{_players(figures.moved[0])} played on the other side than proposed.",
    }
    return [
        Finding(concern, details[concern]) for concern, has in concerns_in(figures, rules).items() if has[0]
    ]


def quiet_notes(humans: Sequence[Appearance], provisional: int, rare_classes: Sequence[str]) -> Iterator[str]:
    if provisional * 2 > len(humans):
        yield f"{provisional} of {len(humans)} players were provisional, so the ratings were rough."
    if late := sum(human.joined_late for human in humans):
        yield f"{_players(late)} joined late, after the sides were chosen."
    for name in rare_classes:
        yield f"{name} is a rarely played class."


def _players(count: int) -> str:
    return "1 player" if count == 1 else f"{count} players"
