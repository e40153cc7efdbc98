"""Simulated players of known skill, who join, improve, play with friends and take breaks."""

from dataclasses import dataclass, field
from math import exp
from random import Random

CLASSES = {
    "Pyromancer": 24,
    "Frostborn": 22,
    "Stoneshaper": 20,
    "Toxicologist": 17,
    "Tempest": 16,
    "Conduit": 1,
}
_PREFIXES = "Amber Ashen Brisk Cinder Dusk Ember Frost Gale Hollow Iron Lunar Moss Quartz Rune Storm Thorn"
_SUFFIXES = "bloom brand drift fang flare glyph mantle shard spark spire tide veil ward weaver wisp wyrm"
_HANDLES = [prefix + suffix for prefix in _PREFIXES.split() for suffix in _SUFFIXES.split()]

MATCHES_TO_LEARN = 30
HABITUAL_LEAVE_CHANCE = 0.12


@dataclass(eq=False)
class SimulatedPlayer:
    key: int
    player_id: str
    name: str
    player_class: str
    peak_skill: float
    room_to_improve: float
    appetite: float
    leave_chance: float
    mage_rank: int
    class_mastery: int
    # Moments are shares of the simulated period, from 0 to 1.
    joins: float
    away: tuple[float, float]
    renames: float
    friends: list["SimulatedPlayer"] = field(default_factory=list, repr=False)
    matches: int = 0
    throw_chance: float = 0.0
    pact: "Pact | None" = field(default=None, repr=False)

    @property
    def skill(self) -> float:
        return self.peak_skill - self.room_to_improve * exp(-self.matches / MATCHES_TO_LEARN)

    def is_around(self, moment: float) -> bool:
        return moment >= self.joins and not self.away[0] <= moment < self.away[1]

    def name_at(self, moment: float) -> str:
        return f"{self.name}TV" if moment >= self.renames else self.name


@dataclass(eq=False)
class Pact:
    """Two win traders. Unless they take turns, the same one always gives the match away."""

    giver: SimulatedPlayer
    taker: SimulatedPlayer
    takes_turns: bool

    def partner_of(self, player: SimulatedPlayer) -> SimulatedPlayer:
        return self.taker if player is self.giver else self.giver

    def settle(self) -> None:
        if self.takes_turns:
            self.giver, self.taker = self.taker, self.giver


def make_community(size: int, seed: int) -> list[SimulatedPlayer]:
    random = Random(seed)
    handles = random.sample(_HANDLES, len(_HANDLES))
    players = []
    for index in range(size):
        lap, position = divmod(index, len(handles))
        players.append(_make_player(index + 1, f"{handles[position]}{lap or ''}", random))

    sociable = random.sample(players, size // 2)
    while len(sociable) > 1:
        circle = [sociable.pop() for _ in range(min(len(sociable), random.choice([2, 2, 3, 4])))]
        for player in circle:
            player.friends = [friend for friend in circle if friend is not player]
    return players


def _make_player(key: int, name: str, random: Random) -> SimulatedPlayer:
    founder = random.random() < 0.45
    joins = 0.0 if founder else random.uniform(0, 0.97)
    experience = random.betavariate(2, 2) if founder else random.betavariate(1, 6)
    leaves = random.uniform(joins + 0.05, 1.6)
    return SimulatedPlayer(
        key=key,
        player_id=f"sim-{key:04}",
        name=name,
        player_class=random.choices(list(CLASSES), list(CLASSES.values()))[0],
        peak_skill=random.gauss(1040, 170),
        room_to_improve=160 * (1 - experience),
        appetite=random.lognormvariate(0, 0.8),
        leave_chance=random.choices([0.008, HABITUAL_LEAVE_CHANCE], [19, 1])[0],
        mage_rank=1 + round(39 * experience),
        class_mastery=1 + round(11 * experience * random.random()),
        joins=joins,
        away=(leaves, leaves + random.choice([0.08, 0.15, 0.3, 2])),
        renames=random.uniform(joins, 12),
    )
