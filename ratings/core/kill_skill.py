"""Kill skill, a duel rating after Scorched3D's. It is all whole numbers, so it can be rewound exactly."""

from collections import defaultdict
from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from ratings.core.records import Appearance, MatchRecord, Mode

START, LEAST = 1000, 1
MAX_ARMS_LEVEL = 10


class KillRules(NamedTuple):
    max_gain: int = 10
    max_loss: int = 10
    penalty: int = 25
    win_award: int = 0
    default_arms_level: int = 5


class Deed(StrEnum):
    KILL = "kill"
    TEAM_KILL = "team_kill"
    SUICIDE = "suicide"
    WIN = "win"
    # The rest change nothing.
    NO_KILLER = "no_killer"
    BOT = "bot"
    CUSTOM = "custom"
    VOIDED = "voided"

    @property
    def label(self) -> str:
        irregular = {Deed.WIN: "Award for the win", Deed.BOT: "By or of a bot", Deed.CUSTOM: "Custom Match"}
        return irregular.get(self) or self.replace("_", " ").capitalize()


COUNTED = frozenset({Deed.KILL, Deed.TEAM_KILL, Deed.SUICIDE, Deed.WIN})


class Move(NamedTuple):
    """A player's skill before a deed, and its change. Both are `None` for someone it does not concern."""

    before: int | None = None
    change: int | None = None


def kill_points(killer: int, victim: int, arms_level: int, rules: KillRules) -> tuple[int, int]:
    """Returns what the killer gains and the victim loses, from their skills."""
    total = killer + victim
    if killer > victim:
        gain = total**2 // killer**2
        loss = gain * victim // total
    else:
        gain = total**2 // victim**2 * victim // killer
        loss = gain * (victim + START) // total
    tenths = arms_level + 50
    return min(gain, rules.max_gain) * tenths // 10, min(loss, rules.max_loss) * tenths // 10


def penalty(arms_level: int, rules: KillRules) -> int:
    return rules.penalty * (arms_level + 10) // 10


def deed_of(match: MatchRecord, killer: int | None, victim: int | None, by_bot: bool = False) -> Deed:
    """A bot has no key, so a victim of `None` is one."""
    if match.voided:
        return Deed.VOIDED
    if match.mode == Mode.CUSTOM:
        return Deed.CUSTOM
    if by_bot or victim is None:
        return Deed.BOT
    if killer is None:
        return Deed.NO_KILLER
    if killer == victim:
        return Deed.SUICIDE
    camps = [_camp(match, human) for human in match.humans if human.player in (killer, victim)]
    return Deed.TEAM_KILL if len(camps) == 2 and camps[0] and camps[0] == camps[1] else Deed.KILL


def award_winners(match: MatchRecord) -> list[int]:
    if match.voided or match.mode == Mode.CUSTOM:
        return []
    if match.winner is None:
        return [human.player for human in match.humans if human.placement == 1]
    return [human.player for human in match.humans if human.team == match.winner and not human.left]


class Skills:
    """Give it deeds in order."""

    def __init__(self, rules: KillRules, resume_from: Mapping[int, int] | None = None) -> None:
        self._rules = rules
        self.of: dict[int, int] = defaultdict(lambda: START, resume_from or {})

    def apply(self, deed: Deed, doer: int | None, victim: int | None, arms_level: int) -> tuple[Move, Move]:
        if deed not in COUNTED or doer is None:
            return Move(), Move()
        if deed == Deed.WIN:
            return self._move(doer, self._rules.win_award), Move()
        if deed == Deed.SUICIDE or victim is None:
            return self._move(doer, -penalty(arms_level, self._rules)), Move()
        if deed == Deed.TEAM_KILL:
            return self._move(doer, -penalty(arms_level, self._rules)), self._move(victim, 0)
        gain, loss = kill_points(self.of[doer], self.of[victim], arms_level, self._rules)
        return self._move(doer, gain), self._move(victim, -loss)

    def _move(self, player: int, points: int) -> Move:
        before = self.of[player]
        self.of[player] = max(LEAST, before + points)
        return Move(before, self.of[player] - before)


def _camp(match: MatchRecord, human: Appearance) -> tuple[str, int] | None:
    """A side or, in Battle Royale without sides, a party."""
    if match.mode == Mode.FREE_FOR_ALL:
        return None
    if human.team:
        return "side", human.team
    return ("party", human.party) if human.party and match.mode == Mode.BATTLE_ROYALE else None


def folded_weapon(name: str) -> str:
    return " ".join(name.casefold().split())
