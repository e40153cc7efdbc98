"""A simulated 5v5 history of any length, made in seconds. True skill decides the results."""

import csv
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

DAYS, MATCHES_PER_PLAYER, SEATS = 3 * 365, 10, 10
MODES = np.array(["dominion", "team_deathmatch", "team_clash"])
CLASSES = np.array(["Pyromancer", "Frostborn", "Stoneshaper", "Toxicologist", "Tempest", "Conduit"])
MAPS = np.array(["Frost Hollow", "Storm Reach", "Ember Keep"])
HEADER = (
    "match_id,played_at,mode,player_id,player_name,team,result,party_id,"
    "exiles,assists,times_exiled,damage,left,class,team_score,score,map"
)


class History(NamedTuple):
    """`players` has a row for each match: side 1, then side 2."""

    players: NDArray[Any]
    side_1_won: NDArray[Any]


def simulate(matches: int) -> History:
    """One player for every ten matches. The keenest, player 0, plays in one match of twenty."""
    random, people = np.random.default_rng(1), max(50, matches // MATCHES_PER_PLAYER)
    appetite, skill = random.lognormal(size=people), random.normal(size=people)
    appetite[0] = appetite.sum() / 190
    players, redraw = np.zeros((matches, SEATS), int), np.ones(matches, bool)
    while redraw.any():
        players[redraw] = random.choice(people, (redraw.sum(), SEATS), p=appetite / appetite.sum())
        redraw = (np.diff(np.sort(players)) == 0).any(axis=1)
    lead = skill[players[:, :5]].sum(axis=1) - skill[players[:, 5:]].sum(axis=1)
    return History(players, lead + random.logistic(scale=3, size=matches) > 0)


def write_file(history: History, path: Path) -> None:
    """Evenly over the three years up to now. A third of the sides have a party of two."""
    random, count = np.random.default_rng(2), len(history.players)
    end = datetime.now(UTC).replace(microsecond=0)
    with path.open("w", newline="") as file:
        file.write(f"{HEADER}\n")
        for first in range(0, count, 10_000):
            numbers = range(first, min(count, first + 10_000))
            players, size = history.players[numbers].ravel().tolist(), len(numbers) * SEATS
            times = [
                (end - timedelta(seconds=(count - n) * DAYS * 86_400 // count)).isoformat() for n in numbers
            ]
            team = np.tile(np.repeat([1, 2], 5), len(numbers))
            won = np.repeat(history.side_1_won[numbers], SEATS) == (team == 1)
            in_party = np.repeat(random.random(size // 5) < 1 / 3, 5) & (np.arange(size) % 5 < 2)
            columns: list[Any] = [
                np.repeat([match_id(n) for n in numbers], SEATS),
                np.repeat(times, SEATS),
                np.repeat(random.choice(MODES, len(numbers)), SEATS),
                [f"sim-{player:06}" for player in players],
                [f"Simulated {player}" for player in players],
                team,
                np.where(won, "win", "loss"),
                np.where(in_party, team.astype(str), ""),
                *random.poisson([5 + 2 * won, 3 + won, 7 - 2 * won]),
                random.integers(200, 6000, size),
                np.where(random.random(size) < 0.005, "true", ""),
                random.choice(CLASSES, size),
                np.where(won, 250, np.repeat(random.integers(50, 250, len(numbers)), SEATS)),
                random.poisson(25 + 10 * won),
                np.repeat(random.choice(MAPS, len(numbers)), SEATS),
            ]
            csv.writer(file).writerows(zip(*(np.asarray(column).tolist() for column in columns), strict=True))


def match_id(number: int) -> str:
    return f"sim-m{number:07}"
