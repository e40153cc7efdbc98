"""Derives kill skill from the feeds in force, by rewinding to the earliest change and playing on.

Everything here runs under `ratings_lock`.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Count, Min, Q, QuerySet, Sum
from django.db.models.functions import Coalesce
from more_itertools import chunked, consume

from elefrac_admin.db.bulk import insert_rows
from ratings.core.kill_skill import START, Deed, Skills, award_winners, deed_of
from ratings.ledger.facts import read_records
from ratings.models import Generation, Kill, KillEffect, KillFeed, KillSettings, KillSkill, Match, StaleKills

KILLS_PER_STEP = 10_000


class _Event(NamedTuple):
    match: int
    at: datetime
    deed: Deed
    killer: int | None
    victim: int | None = None
    weapon: int | None = None
    arms_level: int | None = None


def mark_kills_stale(feeds: QuerySet[KillFeed]) -> None:
    since = feeds.aggregate(since=Min("counts_from"))["since"]
    if since:
        StaleKills.objects.create(since=since)
        Generation.note_a_change()


def replay_kills(at_most: int | None = None) -> bool:
    """Follows the marked changes, unless that means playing more kills than `at_most`."""
    since = _stale_since()
    if not since:
        return True
    if at_most is not None and Kill.objects.filter(killed_at__gte=since)[at_most:].exists():
        return False
    replay = _Replay(since)
    KillEffect.objects.filter(at__gte=since).delete()
    moves = ("killer_before", "killer_change", "victim_before", "victim_change")
    for lines in chunked(replay.lines(), KILLS_PER_STEP):
        insert_rows(KillEffect, (*_Event._fields, *moves), lines)
    KillSkill.objects.filter(player__among=replay.totals).delete()
    rows = (
        (player, replay.skills.of[player], total["kills"], total["deaths"], total["lines"])
        for player, total in replay.totals.items()
        if total["lines"]
    )
    insert_rows(KillSkill, ("player", "skill", "kills", "deaths", "lines"), rows)
    StaleKills.objects.all().delete()
    return True


def pending_skills() -> tuple[dict[int, int], dict[int, int]]:
    """Skills as stored, and as `replay_kills` would leave them. Writes nothing."""
    since = _stale_since()
    if not since:
        return {}, {}
    replay = _Replay(since)
    consume(replay.lines())
    return (
        {player: replay.stored.get(player, START) for player in replay.totals},
        {player: replay.skills.of[player] for player in replay.totals},
    )


def _stale_since() -> datetime | None:
    return StaleKills.objects.aggregate(since=Min("since"))["since"]


class _Replay:
    """`totals` has everyone whose lines are rewound or played."""

    def __init__(self, since: datetime) -> None:
        self._since, self._rules = since, KillSettings.rules()
        self.skills = Skills(self._rules)
        self.stored: dict[int, int] = {}
        self.totals: dict[int, Counter[str]] = defaultdict(Counter)
        for role, tally in (("killer", "kills"), ("victim", "deaths")):
            lines = KillEffect.objects.filter(at__gte=since, **{f"{role}_change__isnull": False})
            sums: Any = lines.values_list(role).annotate(
                points=Sum(f"{role}_change"), n=Count("pk"), duels=Count("pk", filter=Q(deed=Deed.KILL))
            )
            self._resume(row[0] for row in sums)
            for player, points, count, duels in sums:
                self.skills.of[player] -= points
                self.totals[player].subtract({"lines": count, tally: duels})

    def lines(self) -> Iterator[tuple[Any, ...]]:
        in_order = heapq.merge(self._kills(), self._awards(), key=lambda event: event.at)
        for events in chunked(in_order, KILLS_PER_STEP):
            self._resume(player for event in events for player in (event.killer, event.victim))
            for event in events:
                killer, victim = self.skills.apply(
                    event.deed, event.killer, event.victim, event.arms_level or 0
                )
                for player, move, tally in (
                    (event.killer, killer, "kills"),
                    (event.victim, victim, "deaths"),
                ):
                    if player and move.change is not None:
                        self.totals[player]["lines"] += 1
                        self.totals[player][tally] += event.deed == Deed.KILL
                yield *event, *killer, *victim

    def _resume(self, players: Iterable[int | None]) -> None:
        new = {player for player in players if player and player not in self.stored}
        for row in KillSkill.objects.filter(player__among=new):
            self.stored[row.player_id] = self.skills.of[row.player_id] = row.skill
            self.totals[row.player_id] = Counter(kills=row.kills, deaths=row.deaths, lines=row.lines)

    def _kills(self) -> Iterator[_Event]:
        kills = Kill.objects.filter(feed__in_force=True).order_by("killed_at", "pk")
        people = (Coalesce(f"{role}__merged_into", role) for role in ("killer", "victim"))
        level = Coalesce("arms_level", "weapon__arms_level")
        rows: Any = kills.values_list("feed__match", "killed_at", *people, "by_bot", "weapon", level, "pk")
        remaining = rows.filter(killed_at__gte=self._since)
        while batch := list(remaining[:KILLS_PER_STEP]):
            played = Match.objects.filter(pk__among={row[0] for row in batch})
            matches = {match.key: match for match in read_records(played)}
            for match, at, killer, victim, by_bot, weapon, arms_level, _ in batch:
                deed = deed_of(matches[match], killer, victim, by_bot)
                arms_level = self._rules.default_arms_level if arms_level is None else arms_level
                yield _Event(match, at, deed, killer, victim, weapon, arms_level)
            remaining = rows.filter(Q(killed_at__gt=at) | Q(pk__gt=batch[-1][-1]), killed_at__gte=at)

    def _awards(self) -> Iterator[_Event]:
        if self._rules.win_award:
            fed = Match.objects.filter(played_at__gte=self._since, kill_feeds__in_force=True)
            for match in read_records(fed):
                for player in award_winners(match):
                    yield _Event(match.key, match.played_at, Deed.WIN, player)
