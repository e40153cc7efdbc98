"""Forecasts and ledger lines under one rule set."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from math import sqrt

import numpy as np

from ratings.core.inactivity import WEEK
from ratings.core.match_rating import Strength, combine
from ratings.core.numbers import mean
from ratings.core.records import SIDES, Appearance, Change, Forecast, MatchRecord, Standing, Winner
from ratings.core.team_skill import update
from ratings.core.team_skill.lineup import Array, Lineup, Sides, impacts_of, lineup_of, sides_of
from ratings.core.team_skill.rules import TeamSkillRules

Side = Sequence[Sequence[Strength]]


def starting_standing(rules: TeamSkillRules) -> Standing:
    return Standing(update.starting_rating(rules), rules.start_rd, 0.0)


def draw_excess_of(standing: Standing) -> float:
    """This model has no volatility, so that place in a standing and in the ledger holds the draw excess."""
    return standing.volatility


def idle_weeks(rated_at: datetime | None, moment: datetime) -> float:
    return 0.0 if rated_at is None else max(0.0, (moment - rated_at) / WEEK)


def rd_at(standing: Standing, moment: datetime, rules: TeamSkillRules) -> float:
    return sqrt(_variances_at([standing], moment, rules).item())


def lead(side_1: Side, side_2: Side, rules: TeamSkillRules) -> float:
    """By how many points side 1 should outperform side 2. At 0, the win chance is even."""
    return update.lead(*_field(side_1, side_2), rules).item()


def forecast(side_1: Side, side_2: Side, rules: TeamSkillRules, draw_excess: float = 0.0) -> Forecast:
    """Each side is given as its parties. `draw_excess` is the mean over all their players."""
    sides, ratings, variances = _field(side_1, side_2)
    beliefs = update.Beliefs(ratings, variances, np.full_like(ratings, draw_excess))
    chance = update.contest(sides, beliefs, rules).win_chances(rules).item()
    mean_1, mean_2 = (mean([p.rating for party in side for p in party]) for side in (side_1, side_2))
    return Forecast(mean_1, mean_2, chance)


def rate_match(
    match: MatchRecord, standings: Mapping[int, Standing], rules: TeamSkillRules
) -> tuple[Forecast, list[Change]]:
    """The change of each of `match.humans`, all from the standings before the match."""
    # Sums are rounded, so a fixed order keeps the result free of the order in which players were listed.
    ordered = match._replace(humans=tuple(sorted(match.humans, key=lambda h: _order(h, standings))))
    before = [standings[human.player] for human in ordered.humans]
    ratings, variances = _column(s.rating for s in before), _variances_at(before, match.played_at, rules)
    lineup = lineup_of(ordered, rules)
    impacts = impacts_of(ordered, rules) if update.reads_stats(rules) else None
    played = _column(s.matches for s in before)
    beliefs = update.Beliefs(ratings, variances, _column(map(draw_excess_of, before)))
    after = update.update(lineup, beliefs, played, _column(impacts) if impacts else None, rules)

    strengths = list(map(Strength, _values(ratings), _values(np.sqrt(variances))))
    side_1, side_2 = (
        combine([s for s, human in zip(strengths, ordered.humans, strict=True) if human.team == team])
        for team in SIDES
    )
    chance = after.win_chances.item()
    readings = _impact_readings(lineup, impacts, ratings, rules)

    changes = {}
    for row, human in enumerate(ordered.humans):
        opponent, expected = (side_2, chance) if human.team == 1 else (side_1, 1 - chance)
        changes[human.player] = Change(
            player=human.player,
            number=before[row].matches + 1,
            rating_before=strengths[row].rating,
            rd_before=strengths[row].rd,
            opponent_rating=opponent.rating,
            opponent_rd=opponent.rd,
            score=_score(human, match.winner, rules),
            expected=expected,
            glicko_change=after.for_result.item(row),
            impact=readings[row][0],
            owed=readings[row][1],
            bonus=after.for_stats.item(row),
            weight=1.0,
            rating_after=after.beliefs.ratings.item(row),
            rd_after=sqrt(after.beliefs.variances.item(row)),
            volatility_after=after.beliefs.draw_excesses.item(row),
            growth=after.growth.item(row),
        )
    return Forecast(side_1.rating, side_2.rating, chance), [changes[h.player] for h in match.humans]


def _order(human: Appearance, standings: Mapping[int, Standing]) -> tuple[object, ...]:
    """By what enters the sums, and not by key, which differs between databases."""
    standing = standings[human.player]
    stats = (human.exiles, human.assists, human.times_exiled, human.damage)
    partial = human.left or human.joined_late
    belief = standing.rating, standing.rd, draw_excess_of(standing)
    return human.team, belief, [s or 0 for s in stats], partial, human.player


def _score(human: Appearance, winner: int | None, rules: TeamSkillRules) -> float:
    if human.left and rules.leavers_lose:
        return 0.0
    return 0.5 if winner == Winner.DRAW else float(human.team == winner)


def _impact_readings(
    lineup: Lineup, impacts: list[float] | None, ratings: Array, rules: TeamSkillRules
) -> list[tuple[float | None, float | None]]:
    """The impact and the impact owed, of each player whose stats count."""
    if impacts is None:
        return [(None, None)] * len(ratings)
    owed = update.owed_impacts(lineup.scoreboard, _column(impacts), ratings, rules)
    rows = zip(impacts, _values(owed), _values(lineup.scoreboard.counts), strict=True)
    return [(impact, due) if counts else (None, None) for impact, due, counts in rows]


def _variances_at(standings: Sequence[Standing], moment: datetime, rules: TeamSkillRules) -> Array:
    weeks = _column(idle_weeks(standing.rated_at, moment) for standing in standings)
    return update.idle_variances(_column(standing.rd**2 for standing in standings), weeks, rules)


def _field(side_1: Side, side_2: Side) -> tuple[Sides, Array, Array]:
    """The sides, and their players' ratings and variances in a fixed order."""
    parties = [(sign, party) for sign, side in ((1, side_1), (-1, side_2)) for party in side]
    players = sorted((-sign, player) for sign, party in parties for player in party)
    sides = sides_of([-sign for sign, _ in players], [(sign, len(party)) for sign, party in parties])
    return sides, _column(p.rating for _, p in players), _column(p.rd**2 for _, p in players)


def _column(values: Iterable[float]) -> Array:
    return np.fromiter(values, dtype=float)[:, None]


def _values(column: Array) -> list[float]:
    return column.ravel().tolist()
