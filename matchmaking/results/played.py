"""Finds the matches that some people have played, so that no game is entered twice. Players go by key."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from more_itertools import flatten

from ratings.core.records import SIDES
from ratings.models import Match, Participant


class Played(NamedTuple):
    match: Match
    sides: list[set[int]]

    @property
    def people(self) -> set[int]:
        return set(flatten(self.sides))


def played_by(
    people: Collection[int], since: datetime, until: datetime, *, voided_too: bool = False
) -> list[Played]:
    """Gives the matches that ended then, and that had any of these people, the earliest first."""
    then = Match.objects.filter(played_at__range=(since, until), has_result=True)
    keys = list((then if voided_too else then.filter(voided=False)).values_list("pk", flat=True))
    lines = Participant.objects.filter(match__among=keys)
    sides: dict[int, dict[int | None, set[int]]] = defaultdict(lambda: defaultdict(set))
    for match, team, player in lines.exclude(player=None).values_list("match", "team", "player"):
        sides[match][team].add(player)
    theirs = [key for key, teams in sides.items() if not set(flatten(teams.values())).isdisjoint(people)]
    matches = Match.objects.filter(pk__among=theirs).order_by("played_at")
    return [Played(match, [sides[match.pk][side] for side in SIDES]) for match in matches]
