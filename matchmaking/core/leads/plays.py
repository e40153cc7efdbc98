"""Turns a rated match into what the signals need to know of each player in it."""

from array import array
from collections import defaultdict
from collections.abc import Collection, MutableSequence
from math import log
from typing import NamedTuple

from ratings.core.numbers import mean
from ratings.core.records import Winner
from ratings.core.replay import Outcome

SLUMP_SHARE = 0.65
FORM_MATCHES, MIN_FORM_MATCHES = 30, 5
LOWEST_IMPACT = 0.05  # an empty score line has no logarithm


class Play(NamedTuple):
    """`won` is `None` for a draw. `impact` and `slumped` are `None` when they cannot be judged."""

    match: int
    player: int
    number: int
    won: bool | None
    win_chance: float
    left: bool
    impact: float | None
    slumped: bool | None


class PlayReader:
    def __init__(self) -> None:
        # An array takes a quarter of the room of a list of floats, and there is one for every player.
        self._form: dict[int, MutableSequence[float]] = defaultdict(lambda: array("d"))

    def read(self, outcome: Outcome) -> list[Play]:
        """Nothing for an unrated match."""
        match, forecast = outcome.match, outcome.forecast
        if forecast is None:
            return []
        impacts = {
            human.player: change.impact
            for human, change in zip(match.humans, outcome.changes, strict=True)
            if change.impact is not None and not (human.left or human.joined_late)
        }
        slumped = self._judge_form(impacts) if impacts else {}
        drawn = match.winner == Winner.DRAW
        return [
            Play(
                match.key,
                human.player,
                change.number,
                None if drawn else human.team == match.winner,
                forecast.win_chance if human.team == 1 else 1 - forecast.win_chance,
                human.left,
                impacts.get(human.player),
                slumped.get(human.player),
            )
            for human, change in zip(match.humans, outcome.changes, strict=True)
        ]

    def _judge_form(self, impacts: dict[int, float]) -> dict[int, bool]:
        """Who fell far below their own good form. Ratings are no guide here: losing lowers them."""
        good = {player: _good_form(self._form[player]) for player in impacts}
        # Impact is relative to the lobby, so strong company lowers it through no fault of the player.
        company = mean(list(good.values()))
        slumped = {}
        for player, impact in impacts.items():
            form, recent = log(max(impact, LOWEST_IMPACT)) + company, self._form[player]
            if len(recent) >= MIN_FORM_MATCHES:
                slumped[player] = form - good[player] < log(SLUMP_SHARE)
            recent.append(form)
            if len(recent) > FORM_MATCHES:
                del recent[0]
        return slumped


def _good_form(recent: Collection[float]) -> float:
    """The level reached in a third of matches. Thrown matches would drag a mean or a median down."""
    return sorted(recent)[len(recent) * 2 // 3] if recent else 0.0
