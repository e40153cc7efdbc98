"""Regular opponents whose results follow a script: one always wins, or they take turns."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from matchmaking.core.leads.chance import Habit, Tally, at_least, both
from matchmaking.core.leads.findings import TELLING_MATCHES, Finding, LeadKind, shortlist
from matchmaking.core.leads.habits import Habits
from matchmaking.core.leads.plays import SLUMP_SHARE, Play

MIN_MEETINGS = 8

Pair = tuple[int, int]


class _Meeting(NamedTuple):
    """One match with a winner. All who were in it share the one record."""

    match: int
    winners: tuple[int, ...]
    losers: tuple[int, ...]
    winners_chance: float
    # Lines up with `losers`.
    slumped: tuple[bool | None, ...]

    def opponents(self, player: int) -> tuple[int, ...]:
        return self.losers if player in self.winners else self.winners


@dataclass(slots=True)
class _Rivalry:
    """Seen from the first player, who has the lower key."""

    pair: Pair
    wins: Tally = field(default_factory=Tally)
    turns: Tally = field(default_factory=Tally)
    slumps: tuple[Habit, Habit] = field(default_factory=lambda: (Habit(), Habit()))
    won_last: bool | None = None
    matches: list[int] = field(default_factory=list)

    def add(self, meeting: _Meeting) -> None:
        won = self.pair[0] in meeting.winners
        chance = meeting.winners_chance if won else 1 - meeting.winners_chance
        self.wins.add(won, chance)
        if self.won_last is not None:
            self.turns.add(won != self.won_last, 1 - chance if self.won_last else chance)
        self.won_last = won
        loser = 1 if won else 0
        if (slumped := meeting.slumped[meeting.losers.index(self.pair[loser])]) is not None:
            self.slumps[loser].add(slumped)
        self.matches.append(meeting.match)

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
    """Most pairs meet only once, so nothing is kept for a pair: its record is read from the meetings."""

    def __init__(self, slumps: Habits) -> None:
        self._slumps = slumps
        self._wins: dict[int, Tally] = defaultdict(Tally)
        self._meetings: dict[int, list[_Meeting]] = defaultdict(list)

    def see(self, plays: Sequence[Play]) -> None:
        winners = [play for play in plays if play.won]
        losers = [play for play in plays if play.won is False]
        if not winners:
            return
        meeting = _Meeting(
            winners[0].match,
            tuple(play.player for play in winners),
            tuple(play.player for play in losers),
            winners[0].win_chance,
            tuple(play.slumped for play in losers),
        )
        for play in plays:
            self._wins[play.player].add(bool(play.won), play.win_chance)
            self._meetings[play.player].append(meeting)

    def findings(self) -> Iterator[Finding]:
        p_values = {
            rivalry.pair: self._p_value(rivalry)
            for player in self._meetings
            for rivalry in self._rivalries(player, self._regular_rivals(player))
        }
        for pair, strength in shortlist(p_values).items():
            (rivalry,) = self._rivalries(pair[0], pair[1:])
            evidence = rivalry.describe(self._scripts(rivalry))
            telling = tuple(rivalry.matches[-TELLING_MATCHES:])
            yield Finding(LeadKind.WIN_TRADING, pair, evidence, rivalry.wins.trials, strength, telling)

    def _regular_rivals(self, player: int) -> list[int]:
        """Only those with a higher key, so that each pair comes up once."""
        met = Counter(chain.from_iterable(meeting.opponents(player) for meeting in self._meetings[player]))
        return [rival for rival, times in met.items() if times >= MIN_MEETINGS and rival > player]

    def _rivalries(self, player: int, rivals: Sequence[int]) -> list[_Rivalry]:
        rivalries = {rival: _Rivalry((player, rival)) for rival in rivals}
        for meeting in self._meetings[player] if rivals else ():
            for opponent in meeting.opponents(player):
                if opponent in rivalries:
                    rivalries[opponent].add(meeting)
        return list(rivalries.values())

    def _scripts(self, rivalry: _Rivalry) -> tuple[Tally, ...]:
        """How well the results fit each script: the first wins, the second wins, they take turns."""
        (first, second), wins, losses = rivalry.pair, rivalry.wins, rivalry.wins.misses()
        # Some players beat the forecast against everybody, which is no sign of a deal with this opponent.
        edge = self._wins[first].surplus_without(wins) - self._wins[second].surplus_without(losses)
        return wins.allowing(edge), losses.allowing(-edge), rivalry.turns

    def _p_value(self, rivalry: _Rivalry) -> float:
        scripts = self._scripts(rivalry)
        scripted = min(1.0, len(scripts) * min(script.p_value for script in scripts))
        losses = sum(habit.trials for habit in rivalry.slumps)
        if not losses:
            return scripted
        expected = sum(
            habit.trials * self._slump_chance(player, habit)
            for player, habit in zip(rivalry.pair, rivalry.slumps, strict=True)
        )
        slumps = sum(habit.hits for habit in rivalry.slumps)
        return both(scripted, at_least(slumps, losses, expected / losses))

    def _slump_chance(self, player: int, against_rival: Habit) -> float:
        """Someone who slumps against everybody is not trading with this opponent."""
        elsewhere = self._slumps.of[player].rate_without(against_rival)
        return max(elsewhere, self._slumps.everyone.rate_without(against_rival))
