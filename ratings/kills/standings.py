"""Kill skill as pages and exports show it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import accumulate
from typing import Any, NamedTuple

from django.db.models import Case, Count, F, Q, Sum, When

from elefrac_admin.db.locks import read_snapshot
from ratings.core.kill_skill import Deed
from ratings.models import KillEffect, KillSkill, Player

RIVALS_SHOWN = 5


class Rival(NamedTuple):
    player: Player
    kills: int
    points: int


class Ranking:
    """Skill creeps upwards with play, so it means little without a place among the others."""

    def __init__(self) -> None:
        tallies = list(KillSkill.objects.values_list("skill").annotate(Count("pk")).order_by("skill"))
        self._skills = [skill for skill, _ in tallies]
        self._below = [0, *accumulate(players for _, players in tallies)]
        self.players = self._below[-1]

    def rank(self, skill: int) -> int:
        return 1 + self.players - self._below[bisect_right(self._skills, skill)]

    def percentile(self, skill: int) -> float | None:
        """The share of the other players who are lower."""
        others = self.players - 1
        return self._below[bisect_left(self._skills, skill)] / others if others > 0 else None


def trajectory(player: Player) -> list[tuple[datetime, int]]:
    lines = KillEffect.objects.filter(
        Q(killer=player, killer_change__isnull=False) | Q(victim=player, victim_change__isnull=False)
    )
    after = Case(
        When(killer=player, then=F("killer_before") + F("killer_change")),
        default=F("victim_before") + F("victim_change"),
    )
    return list(lines.order_by("pk").values_list("at", after))


def rivals(player: Player, role: str) -> list[Rival]:
    """Whom the player met most often as the "killer" or the "victim", and what it did to their own skill."""
    other = "victim" if role == "killer" else "killer"
    duels = KillEffect.objects.filter(deed=Deed.KILL, **{role: player}).values_list(other)
    tallies: Any = duels.annotate(n=Count("pk"), points=Sum(f"{role}_change")).order_by("-n", other)
    most = list(tallies[:RIVALS_SHOWN])
    players = Player.objects.in_bulk([key for key, _, _ in most])
    return [Rival(players[key], kills, points) for key, kills, points in most]


def export_rows() -> Iterator[Sequence[object]]:
    yield "player_id", "player_name", "skill"
    with read_snapshot():
        skills = KillSkill.objects.order_by("-skill", "player__external_id")
        yield from skills.values_list("player__external_id", "player__name", "skill").iterator()
