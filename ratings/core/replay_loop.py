"""The one loop over matches, for any model. `loops` runs it plainly or compiled."""

from collections.abc import Callable, Sequence
from math import isnan, nan
from types import ModuleType
from typing import Any

from ratings.core.days import DATED_FROM_MICROSECONDS
from ratings.core.ledger import MICROSECONDS_A_WEEK
from ratings.core.lineup import Player, Side, lineup_of


def replay_with(formulas: ModuleType) -> Callable[..., None]:
    def replay(reads: Any, writes: Any) -> None:
        matches, rated, bounds, seats, rows, adjusted, adjustments, rules = reads
        states, scratch, forecasts, lines, score_terms = writes
        for number in rated:
            match, first, last = matches[number], bounds[number], bounds[number + 1]
            players: Sequence[Player] = scratch[: last - first]

            # Side 1 sits from the front, and side 2 from the back.
            size_1 = size_2 = 0
            for n in range(first, last):
                if seats[n].team == 1:
                    player, size_1 = players[size_1], size_1 + 1
                else:
                    player, size_2 = players[len(players) - 1 - size_2], size_2 + 1
                state = states[rows[n]]
                _take_seat(player, n, seats[n])
                rating, rd, since = state.rating, state.rd, state.rated_at
                adjustment = adjustments[adjusted[n]]
                if not isnan(adjustment.rating):
                    rating, rd, since = adjustment.rating, adjustment.rd, adjustment.at
                # Nobody knows how long before a dated match an undated one was, so no time away is counted.
                if not (isnan(since) or since < DATED_FROM_MICROSECONDS <= match.at):
                    weeks = max(0.0, (match.at - since) / MICROSECONDS_A_WEEK)
                    rd = float(formulas.grown_rd(rd, weeks, rules))
                player.rating, player.rd, player.matches = rating + adjustment.points, rd, state.matches
                formulas.recall(player, state.volatility)

            lineup = lineup_of(players, size_1)
            forecast = forecasts[number]
            forecast[0], forecast[1] = lineup.side_1.rating, lineup.side_2.rating
            forecast[2] = formulas.rate(lineup, match, rules)

            for player in players:
                state, volatility = states[rows[player.seat]], formulas.volatility_of(player)
                change = player.weight * (player.for_result + player.bonus)
                rating = player.rating + change + player.catch_up
                if len(lines):
                    line = lines[player.seat]
                    line.player, line.rating_after = seats[player.seat].player, rating
                    line.previous_volatility, line.volatility_after = state.volatility, volatility
                    _write_line(line, player, state, lineup.side_2 if player.team == 1 else lineup.side_1)
                if len(score_terms):
                    terms = score_terms[player.seat]
                    terms.for_margin, terms.for_own_score = player.for_margin, player.for_own_score
                    terms.side_advantage = player.side_advantage
                state.rating, state.rd, state.volatility = rating, player.rd_after, volatility
                state.matches, state.rated_at = player.matches + 1, match.at

    return replay


def _take_seat(player: Player, number: int, seat: Any) -> None:
    player.seat, player.team, player.party = number, seat.team, seat.party
    player.left, player.joined_late = seat.left, seat.joined_late
    player.exiles, player.assists = seat.exiles, seat.assists
    player.times_exiled, player.damage, player.own_score = seat.times_exiled, seat.damage, seat.score
    # These stand unless the model has more to say.
    player.impact, player.owed, player.bonus, player.weight, player.catch_up = nan, nan, 0.0, 1.0, 0.0


def _write_line(line: Any, player: Player, previous: Any, opponent: Side[Player]) -> None:
    line.number, line.rating_before, line.rd_before = player.matches + 1, player.rating, player.rd
    line.opponent_rating, line.opponent_rd = opponent.rating, opponent.rd
    line.score, line.expected, line.for_result = player.score, player.expected, player.for_result
    line.impact, line.owed, line.bonus = player.impact, player.owed, player.bonus
    line.weight, line.catch_up, line.rd_after = player.weight, player.catch_up, player.rd_after
    line.previous_rating, line.previous_rd, line.previous_at = previous.rating, previous.rd, previous.rated_at
