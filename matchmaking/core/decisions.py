"""What the balancer saw, what it chose and why, in a form that is stored and never rewritten."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple

from matchmaking.core.aims import aims_at_even_chance, best_splits, preferred_split
from matchmaking.core.parties import Member, Party, Split, join_order_split, members
from matchmaking.core.preferences import CLOSEST_TRIED, NO_WISHES, Preference, Wishes, first_new_split
from matchmaking.core.rules import BalanceRules
from matchmaking.core.splits import CannotSplit, count_splits
from ratings.core.catalogue import AnyRules, model_of
from ratings.core.numbers import mean
from ratings.core.records import Strength

RUNNERS_UP = 5
_MERITS = {
    Preference.REROLL: "is new to this lobby",
    Preference.KEEP_APART: "best parts the pairs that are kept apart",
    Preference.VARIETY: "least repeats recent teammates (variety)",
    Preference.SPREAD: "has the sides most alike from strongest to weakest (spread)",
}


class DecidedBy(StrEnum):
    PARTIES = "parties"
    HEAD_COUNT = "head_count"
    GAP = "gap"


@dataclass(frozen=True)
class Option:
    """One split, by player key, with its figures."""

    team_1: list[int]
    team_2: list[int]
    mean_1: float
    mean_2: float
    gap: float
    win_chance: float

    @property
    def shape(self) -> str:
        return f"{len(self.team_1)}v{len(self.team_2)}"

    def team_of(self, player: int) -> int:
        return 1 if player in self.team_1 else 2

    def facing(self, other: "Option") -> "Option":
        """Returns the same split, numbered so that the most players keep the side they have in `other`."""
        kept = len({*self.team_1} & {*other.team_1}) + len({*self.team_2} & {*other.team_2})
        if 2 * kept >= len(self.team_1) + len(self.team_2):
            return self
        return Option(self.team_2, self.team_1, self.mean_2, self.mean_1, self.gap, 1 - self.win_chance)

    def same_teams(self, other: "Option") -> bool:
        return {frozenset(self.team_1), frozenset(self.team_2)} == {
            frozenset(other.team_1),
            frozenset(other.team_2),
        }


class Handicap(NamedTuple):
    player: int
    level: int
    points: float


class WaveTerms(NamedTuple):
    """What a queue wave weighed besides the ratings. `matched_gap` is the gap after the handicaps."""

    mirrored_splits: int
    handicaps: list[Handicap]
    matched_gap: float

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"handicaps": [handicap._asdict() for handicap in self.handicaps]}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "WaveTerms":
        return cls(**stored)._replace(handicaps=[Handicap(**handicap) for handicap in stored["handicaps"]])


@dataclass(frozen=True)
class Decision:
    parties: list[Party]
    chosen: Option
    runners_up: list[Option]
    join_order: Option | None
    legal_splits: int
    equally_even: int
    decided_by: DecidedBy
    short_side_credit: float = 0.0
    even_chance: bool = False
    wave: WaveTerms | None = None
    # The options that ruled out the closest split, which is then the first runner-up.
    preferences: list[str] = field(default_factory=list)
    # It is false if the options could weigh only the closest splits.
    is_exact: bool = True

    @property
    def balancer(self) -> str:
        if self.wave:
            return "queue_wave"
        return "even_chance" if self.even_chance else "closest_split"

    @property
    def kept_shapes_mirrored(self) -> bool:
        """Says whether a wave passed over some equal sides because their parties did not mirror."""
        return self.wave is not None and 0 < self.wave.mirrored_splits < self.equally_even

    def to_json(self) -> dict[str, Any]:
        # Not `asdict`, whose deep copies are slow for a wave's thousand records.
        return vars(self) | {
            "parties": [[member._asdict() for member in party] for party in self.parties],
            "chosen": vars(self.chosen),
            "runners_up": [vars(option) for option in self.runners_up],
            "join_order": self.join_order and vars(self.join_order),
            "wave": self.wave and self.wave.to_json(),
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Decision":
        parts: dict[str, Any] = {
            "parties": [tuple(Member(**member) for member in party) for party in stored["parties"]],
            "chosen": Option(**stored["chosen"]),
            "runners_up": [Option(**option) for option in stored["runners_up"]],
            "join_order": stored["join_order"] and Option(**stored["join_order"]),
            "decided_by": DecidedBy(stored["decided_by"]),
            "wave": stored["wave"] and WaveTerms.from_json(stored["wave"]),
        }
        return cls(**stored | parts)

    def explanation(self) -> str:
        """Says in one plain sentence why this split was chosen."""
        shape = self.chosen.shape
        if self.legal_splits == 1 and len(members(self.parties)) == 2:
            return "Two players can only be split one way."
        if self.decided_by == DecidedBy.PARTIES:
            return f"Only one split kept the parties together, so this lobby had to be {shape}."
        if self.decided_by == DecidedBy.HEAD_COUNT:
            return f"With the parties kept together, no other split was as even in numbers as this {shape}."
        if self.wave:
            return self._explanation_of_wave(self.wave)
        if self.preferences:
            merits = ", and ".join(_MERITS[Preference(name)] for name in self.preferences)
            among = f"{self.equally_even:,}" if self.is_exact else f"{CLOSEST_TRIED} closest"
            gaps = f"{self.chosen.gap:.1f} points apart, against {self.runners_up[0].gap:.1f} for the closest"
            return f"Of the {among} ways to make a {shape}, this is the closest that {merits}: {gaps}."
        short = abs(len(self.chosen.team_1) - len(self.chosen.team_2))
        forced = "Keeping the parties together allowed nothing more even. " if short > 1 else ""
        credit = ""
        if short and self.short_side_credit:
            credit = f", counting {self.short_side_credit:g} points a missing player,"
        merit = f"{credit} has the closest mean ratings: {self.chosen.gap:.1f} points apart"
        if self.even_chance:
            merit = f" comes closest to an even chance: {self.chosen.win_chance:.0%} for side 1"
        return f"{forced}Of the {self.equally_even:,} ways to make a {shape}, this one{merit}."

    def _explanation_of_wave(self, wave: WaveTerms) -> str:
        shape, gap = self.chosen.shape, f"{self.chosen.gap:.1f} points apart"
        unlike = "" if wave.mirrored_splits else "No split could mirror the parties. "
        ways = f"{wave.mirrored_splits or self.equally_even:,} ways to make a {shape}"
        if self.kept_shapes_mirrored:
            ways += " with the parties mirrored"
        if wave.handicaps:
            gap = f"{wave.matched_gap:.1f} points apart with the handicap for low levels, and {gap} without"
        return f"{unlike}Of the {ways}, this one has the closest mean ratings: {gap}."


def appraise(split: Split, rules: AnyRules) -> Option:
    draw_excess = mean([member.draw_excess for member in members(split.parties)])
    side_1, side_2 = ([[Strength(m.rating, m.rd) for m in party] for party in side] for side in split)
    odds = model_of(rules).forecast(side_1, side_2, draw_excess)
    return Option(
        [member.player for party in split.side_1 for member in party],
        [member.player for party in split.side_2 for member in party],
        odds.mean_1,
        odds.mean_2,
        odds.gap,
        odds.win_chance,
    )


def decide(
    parties: Sequence[Party],
    match_id: str,
    rules: AnyRules,
    balance: BalanceRules,
    *,
    in_join_order: bool = True,
    wishes: Wishes = NO_WISHES,
) -> Decision:
    """Balances a lobby. Raises `CannotSplit` for one party, too many players, or no split that is new."""
    splits = best_splits(parties, 1 + RUNNERS_UP + len(wishes.had), rules, balance)
    if wishes.are_only_a_reroll_under(balance):
        choice = first_new_split(splits, wishes.had)
    else:
        choice = preferred_split(splits[0], rules, balance, wishes)
    if choice is None:
        raise CannotSplit("This lobby has had every split that is as even in numbers.")
    chosen = [{member.player for member in members(side)} for side in choice.split]
    others = [split for split in splits if {member.player for member in members(split.side_1)} not in chosen]
    ranked = [choice.split, *others[:RUNNERS_UP]]
    return replace(
        record_choice(parties, ranked, match_id, rules, in_join_order=in_join_order),
        short_side_credit=balance.short_side_credit,
        even_chance=aims_at_even_chance(rules, balance),
        preferences=list(map(str, choice.decided_by)),
        is_exact=choice.is_exact,
    )


def record_choice(
    parties: Sequence[Party],
    splits: Sequence[Split],
    match_id: str,
    rules: AnyRules,
    *,
    in_join_order: bool = True,
    wave: WaveTerms | None = None,
) -> Decision:
    """Records the choice of the first of `splits`."""
    if hashlib.sha256(match_id.encode()).digest()[0] % 2:  # so that nobody is always on side 1
        splits = [split.swapped() for split in splits]
    chosen, *runners_up = (appraise(split, rules) for split in splits)

    counts = count_splits(parties)
    equally_even = counts[min(counts)]
    if counts.total() == 1:
        decided_by = DecidedBy.PARTIES
    else:
        decided_by = DecidedBy.HEAD_COUNT if equally_even == 1 else DecidedBy.GAP

    return Decision(
        parties=list(parties),
        chosen=chosen,
        runners_up=runners_up,
        join_order=appraise(join_order_split(parties), rules) if in_join_order else None,
        legal_splits=counts.total(),
        equally_even=equally_even,
        decided_by=decided_by,
        wave=wave,
    )
