"""What the balancer saw, what it chose and why, in a form that is stored and never rewritten."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, NamedTuple

from matchmaking.core.aims import CLOSEST_MEANS, Aim, best_splits, preferred_split
from matchmaking.core.parties import Member, Party, Split, join_order_split, members
from matchmaking.core.preferences import CLOSEST_TRIED, NO_WISHES, Preference, Wishes, first_new_split
from matchmaking.core.rules import BalanceRules
from matchmaking.core.splits import CannotSplit, count_splits
from ratings.core.catalogue import AnyRules, model_of
from ratings.core.numbers import mean
from ratings.core.records import SIDES, Strength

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
    # It is the gap as the balancer counted it, if anything counted besides the ratings.
    counted_gap: float | None = None

    @property
    def players_short(self) -> int:
        return abs(len(self.team_1) - len(self.team_2))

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
        swapped = self.team_2, self.team_1, self.mean_2, self.mean_1
        return Option(*swapped, self.gap, 1 - self.win_chance, self.counted_gap)

    def same_sides(self, other: "Option") -> bool:
        return ({*self.team_1}, {*self.team_2}) == ({*other.team_1}, {*other.team_2})

    def same_teams(self, other: "Option") -> bool:
        return self.has_team(other.team_1) and self.has_team(other.team_2)

    def has_team(self, players: Iterable[int]) -> bool:
        return set(players) in ({*self.team_1}, {*self.team_2})


class Handicap(NamedTuple):
    player: int
    level: int
    points: float


class WaveTerms(NamedTuple):
    """What a queue wave weighed besides the ratings. `matched_gap` is the gap after handicaps and credits."""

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
    party_credit: float = 0.0
    # What side 1 was worth in points of mean rating, as a credit or by team skill's own term.
    side_credit: float = 0.0
    # Whether the credits are in the options' win chances too.
    credits_move_chance: bool = False

    @property
    def rule(self) -> str:
        """Names the rule that chose the split."""
        if self.wave:
            return "Queue wave"
        if self.even_chance:
            return "Most even chance"
        return "Closest split with credits" if self.has_credits else "Closest split"

    @property
    def has_credits(self) -> bool:
        """Says whether any credit could tell this lobby's most even splits apart."""
        has_parties = any(len(party) > 1 for party in self.parties)
        return bool(
            (self.short_side_credit and self.chosen.players_short)
            or (self.party_credit and has_parties)
            or self.side_credit
        )

    def aim(self, rules: AnyRules) -> Aim:
        """Gives what counted in it, under the rules that it was made by."""
        short_side_credit = 0.0 if self.even_chance else self.short_side_credit
        aim = Aim(short_side_credit, self.party_credit, self.side_credit, 0.0, self.even_chance)
        if self.side_credit and model_of(rules).values_parties:
            edge = self.side_credit / Aim(side_edge=1.0).for_side_1(self.parties, rules)
            aim = aim._replace(side_credit=0.0, side_edge=edge)
        return aim._replace(credits_move_chance=self.credits_move_chance)

    def split_of(self, option: Option) -> Split:
        sides = ([p for p in self.parties if option.team_of(p[0].player) == team] for team in SIDES)
        return Split(*map(tuple, sides))

    def sides_as_split(self, sides: Sequence[Collection[int]]) -> Split | None:
        """Gives other sides with the ratings in this record. Anyone who came later is left out."""
        lobby = members(self.parties)
        side_1, side_2 = (tuple((member,) for member in lobby if member.player in side) for side in sides)
        is_whole = side_1 and side_2 and len(side_1) + len(side_2) == len(lobby)
        return Split(side_1, side_2) if is_whole else None

    def counted_gap(self, option: Option) -> float:
        """A record from a release has no such figure, and at most a credit for the short side."""
        if option.counted_gap is not None:
            return option.counted_gap
        credit = 0.0 if self.even_chance else self.short_side_credit
        return abs(option.mean_1 - option.mean_2 + credit * (len(option.team_1) - len(option.team_2)))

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
        apart = f"{self.counted_gap(self.chosen):.1f} points apart"
        if self.has_credits and not self.even_chance:
            apart += " with the credits"
        if self.preferences:
            merits = ", and ".join(_MERITS[Preference(name)] for name in self.preferences)
            among = f"{self.equally_even:,}" if self.is_exact else f"{CLOSEST_TRIED} closest"
            best, closest = "the closest", self.runners_up[0]
            figures = f"{apart}, against {self.counted_gap(closest):.1f} for the closest"
            if self.even_chance:
                best = "the nearest to an even chance"
                figures = f"{self.chosen.win_chance:.0%} for side 1, against {closest.win_chance:.0%} at best"
            return f"Of the {among} ways to make a {shape}, this is {best} that {merits}: {figures}."
        short = self.chosen.players_short
        forced = "Keeping the parties together allowed nothing more even. " if short > 1 else ""
        merit = f"has the closest mean ratings: {apart}"
        if self.even_chance:
            merit = f"comes closest to an even chance: {self.chosen.win_chance:.0%} for side 1"
        elif self.has_credits:
            merit = f"is the closest: {apart}, and {self.chosen.gap:.1f} by mean rating alone"
        return f"{forced}Of the {self.equally_even:,} ways to make a {shape}, this one {merit}."

    def _explanation_of_wave(self, wave: WaveTerms) -> str:
        shape, gap = self.chosen.shape, f"{self.chosen.gap:.1f} points apart"
        unlike = "" if wave.mirrored_splits else "No split could mirror the parties. "
        ways = f"{wave.mirrored_splits or self.equally_even:,} ways to make a {shape}"
        if self.kept_shapes_mirrored:
            ways += " with the parties mirrored"
        if self.has_credits:
            counted = "the credits and the handicap for low levels" if wave.handicaps else "the credits"
            gap = f"{wave.matched_gap:.1f} points apart with {counted}, and {gap} without"
            return f"{unlike}Of the {ways}, this one is the closest: {gap}."
        if wave.handicaps:
            gap = f"{wave.matched_gap:.1f} points apart with the handicap for low levels, and {gap} without"
        return f"{unlike}Of the {ways}, this one has the closest mean ratings: {gap}."


def appraise(split: Split, rules: AnyRules, aim: Aim = CLOSEST_MEANS) -> Option:
    draw_excess = mean([member.draw_excess for member in members(split.parties)])
    side_1, side_2 = ([[Strength(m.rating, m.rd) for m in party] for party in side] for side in split)
    is_credited = aim.credits_move_chance and not aim.is_plain
    advantage = aim.head_start(split) if is_credited else aim.side_edge
    odds = model_of(rules).forecast(side_1, side_2, draw_excess, advantage)
    return Option(
        [member.player for party in split.side_1 for member in party],
        [member.player for party in split.side_2 for member in party],
        odds.mean_1,
        odds.mean_2,
        odds.gap,
        odds.win_chance,
        None if aim.is_plain else aim.gap(split, rules),
    )


def decide(
    parties: Sequence[Party],
    match_id: str,
    rules: AnyRules,
    balance: BalanceRules,
    *,
    in_join_order: bool = True,
    wishes: Wishes = NO_WISHES,
    aim: Aim | None = None,
) -> Decision:
    """Balances a lobby. Raises `CannotSplit` for one party, too many players, or no split that is new.

    Without the `aim` for the lobby's mode, neither side is worth more than the other.
    """
    aim = aim or Aim.of(rules, balance)
    splits = best_splits(parties, 1 + RUNNERS_UP + len(wishes.had), rules, aim)
    if wishes.are_only_a_reroll_under(balance):
        choice = first_new_split(splits, wishes.had)
    else:
        choice = preferred_split(splits[0], rules, aim, balance, wishes)
    if choice is None:
        raise CannotSplit("This lobby has had every split that is as even in numbers.")
    chosen = [{member.player for member in members(side)} for side in choice.split]
    others = [split for split in splits if {member.player for member in members(split.side_1)} not in chosen]
    ranked = given_sides([choice.split, *others[:RUNNERS_UP]], match_id, rules, aim)
    return replace(
        record_choice(parties, ranked, rules, aim, in_join_order=in_join_order),
        preferences=list(map(str, choice.decided_by)),
        is_exact=choice.is_exact,
    )


def given_sides(splits: Sequence[Split], match_id: str, rules: AnyRules, aim: Aim) -> list[Split]:
    """The weaker team takes a side that is worth more. Otherwise the id decides, so nobody keeps side 1."""
    if hashlib.sha256(match_id.encode()).digest()[0] % 2:
        splits = [split.swapped() for split in splits]
    return [split.swapped() if aim.is_better_swapped(split, rules) else split for split in splits]


def record_choice(
    parties: Sequence[Party],
    splits: Sequence[Split],
    rules: AnyRules,
    aim: Aim = CLOSEST_MEANS,
    *,
    in_join_order: bool = True,
    wave: WaveTerms | None = None,
) -> Decision:
    """Records the choice of the first of `splits`, each of which has been `given_sides`."""
    chosen, *runners_up = (appraise(split, rules, aim) for split in splits)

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
        join_order=appraise(join_order_split(parties), rules, aim) if in_join_order else None,
        legal_splits=counts.total(),
        equally_even=equally_even,
        decided_by=decided_by,
        short_side_credit=aim.short_side_credit,
        even_chance=aim.even_chance,
        wave=wave,
        party_credit=aim.party_credit,
        side_credit=aim.for_side_1(parties, rules),
        credits_move_chance=aim.credits_move_chance and not aim.is_plain,
    )
