"""Regular opponents whose results follow a script: one always wins, or they take turns."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import product

from matchmaking.core.leads.chance import Habit, Tally, at_least, both
from matchmaking.core.leads.findings import Finding, LeadKind, shortlist, with_latest
from matchmaking.core.leads.plays import SLUMP_SHARE, Play
from matchmaking.core.leads.throwing import Slumps

MIN_MEETINGS = 8
# Most pairs meet once or twice. Each player has room for this many, and the stalest is forgotten.
CASUAL_RIVALS, CASUAL_MEETINGS = 64, 2

Pair = tuple[int, int]


@dataclass(slots=True)
class _Rivalry:
    """Seen from the first player, who has the lower key."""

    wins: Tally = field(default_factory=Tally)
    turns: Tally = field(default_factory=Tally)
    slumps: tuple[Habit, Habit] = field(default_factory=lambda: (Habit(), Habit()))
    won_last: bool | None = None
    latest: tuple[int, ...] = ()

    def add(self, first: Play, second: Play) -> None:
        self.wins.add(bool(first.won), first.win_chance)
        if self.won_last is not None:
            self.turns.add(first.won != self.won_last, (second if self.won_last else first).win_chance)
        self.won_last = first.won
        loser, slumps = (second, self.slumps[1]) if first.won else (first, self.slumps[0])
        if loser.slumped is not None:
            slumps.add(loser.slumped)
        self.latest = with_latest(self.latest, first.match)

    def describe(self, scripts: Sequence[Tally]) -> str:
        script = min(scripts, key=lambda tally: tally.p_value)
        if script.p_value == 1:
            results = f"They met {self.wins.trials} times, with ordinary results."
        elif script is self.turns:
            results = (
                f"The winner changed in {script.hits} of their {script.trials} rematches, "
                f"where the win chances gave {script.expected:.1f}."
            )
        else:
            results = (
                f"One of them won {script.hits} of their {script.trials} meetings, "
                f"where the win chances and their other results gave {script.expected:.1f}."
            )
        if not (slumps := sum(habit.hits for habit in self.slumps)):
            return results
        return (
            f"{results} In {slumps} of them, the loser had under {SLUMP_SHARE:.0%} of their good-day impact."
        )


class WinTrading:
    def __init__(self, slumps: Slumps) -> None:
        self._slumps = slumps
        self._wins: dict[int, Tally] = defaultdict(Tally)
        self._casual: dict[int, dict[int, _Rivalry]] = defaultdict(dict)
        self._regular: dict[Pair, _Rivalry] = {}

    def see(self, plays: Sequence[Play]) -> None:
        winners = [play for play in plays if play.won]
        losers = [play for play in plays if play.won is False]
        for play in winners + losers:
            self._wins[play.player].add(bool(play.won), play.win_chance)
        for winner, loser in product(winners, losers):
            first, second = (winner, loser) if winner.player < loser.player else (loser, winner)
            self._rivalry(first.player, second.player).add(first, second)

    def findings(self) -> Iterator[Finding]:
        p_values = {
            pair: self._p_value(pair, rivalry)
            for pair, rivalry in self._regular.items()
            if rivalry.wins.trials >= MIN_MEETINGS
        }
        for pair, strength in shortlist(p_values).items():
            rivalry = self._regular[pair]
            evidence = rivalry.describe(self._scripts(pair, rivalry))
            yield Finding(LeadKind.WIN_TRADING, pair, evidence, rivalry.wins.trials, strength, rivalry.latest)

    def _rivalry(self, first: int, second: int) -> _Rivalry:
        """The record to add one more meeting to."""
        if rivalry := self._regular.get((first, second)):
            return rivalry
        casual = self._casual[first]
        rivalry = casual.pop(second, None) or _Rivalry()
        if rivalry.wins.trials >= CASUAL_MEETINGS:
            self._regular[first, second] = rivalry
        else:
            casual[second] = rivalry
            if len(casual) > CASUAL_RIVALS:
                del casual[next(iter(casual))]
        return rivalry

    def _scripts(self, pair: Pair, rivalry: _Rivalry) -> tuple[Tally, ...]:
        """How well the results fit each script: the first wins, the second wins, they take turns."""
        wins, losses = rivalry.wins, rivalry.wins.misses()
        # Some players beat the forecast against everybody, which is no sign of a deal with this opponent.
        edge = self._wins[pair[0]].surplus_without(wins) - self._wins[pair[1]].surplus_without(losses)
        return wins.allowing(edge), losses.allowing(-edge), rivalry.turns

    def _p_value(self, pair: Pair, rivalry: _Rivalry) -> float:
        scripts = self._scripts(pair, rivalry)
        scripted = min(1.0, len(scripts) * min(script.p_value for script in scripts))
        losses = sum(habit.trials for habit in rivalry.slumps)
        if not losses:
            return scripted
        expected = sum(
            habit.trials * self._slump_chance(player, habit)
            for player, habit in zip(pair, rivalry.slumps, strict=True)
        )
        slumps = sum(habit.hits for habit in rivalry.slumps)
        return both(scripted, at_least(slumps, losses, expected / losses))

    def _slump_chance(self, player: int, against_rival: Habit) -> float:
        """Someone who slumps against everybody is not trading with this opponent."""
        elsewhere = self._slumps.habits[player].rate_without(against_rival)
        return max(elsewhere, self._slumps.everyone.rate_without(against_rival))
