"""Stores kill feeds, and keeps each with its game. Everything here runs under `ratings_lock`."""

import hashlib
from collections.abc import Collection, Sequence
from datetime import datetime
from enum import Enum, auto
from typing import Any, NamedTuple

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.utils import timezone
from more_itertools import map_reduce

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.db.bulk import in_batches, insert_rows, update_rows
from elefrac_admin.db.prepared import prepared
from elefrac_admin.wording import counted
from ratings.core.kill_skill import folded_weapon
from ratings.core.labels import LabelKind
from ratings.kills.replaying import mark_kills_stale
from ratings.models import Correction, Kill, KillFeed, Match, Weapon
from ratings.modes.erased_labels import StandIns


class Game(NamedTuple):
    """`match` is `None` for a scoreboard that is not filed."""

    match: int | None
    played_at: datetime
    fingerprint: str


class NewKill(NamedTuple):
    game: Game
    killed_at: datetime
    killer: int | None
    victim: int | None
    by_bot: bool
    weapon: str | None
    arms_level: int | None


class Novelty(Enum):
    FIRST = auto()
    SAME = auto()
    SET_ASIDE = auto()
    DIFFERENT = auto()


class FeedNews:
    """What some kills, of any games and in the order given, add to the stored feeds."""

    def __init__(self, kills: Sequence[NewKill]) -> None:
        labels = StandIns.stored()
        self._kills = [
            kill._replace(weapon=labels.relabel(LabelKind.WEAPON, kill.weapon))
            if labels and kill.weapon
            else kill
            for kill in kills
        ]
        self.names_an_erased_weapon = bool(labels.replaced)
        self._by_game = map_reduce(self._kills, lambda kill: kill.game)
        self._digests = {game: _digest(own) for game, own in self._by_game.items()}

        filed = Q(match__among=[game.match for game in self._by_game if game.match])
        held = Q(match=None, match_fingerprint__among=[g.fingerprint for g in self._by_game if not g.match])
        stored = map_reduce(
            KillFeed.objects.filter(filed | held),
            lambda feed: Game(feed.match_id, feed.played_at, feed.match_fingerprint),
        )
        self.novelty: dict[Game, Novelty] = {}
        for game, digest in self._digests.items():
            same = [feed for feed in stored.get(game, []) if feed.digest == digest]
            if same:
                self.novelty[game] = Novelty.SAME if same[0].in_force else Novelty.SET_ASIDE
            else:
                self.novelty[game] = Novelty.DIFFERENT if game in stored else Novelty.FIRST

    def store(self) -> None:
        feeds = {
            game: KillFeed(
                match_id=game.match,
                played_at=game.played_at,
                match_fingerprint=game.fingerprint,
                digest=self._digests[game],
                counts_from=min(game.played_at, *(kill.killed_at for kill in self._by_game[game])),
            )
            for game, novelty in self.novelty.items()
            if novelty in (Novelty.FIRST, Novelty.DIFFERENT)
        }
        KillFeed.objects.bulk_create(feeds.values())
        kills = [kill for kill in self._kills if kill.game in feeds]
        weapons = _weapon_keys([kill.weapon for kill in kills if kill.weapon])
        rows = ((feeds[k.game].pk, *k[1:5], k.weapon and weapons[k.weapon], k.arms_level) for k in kills)
        insert_rows(Kill, ("feed", *NewKill._fields[1:]), rows)
        choose_feeds([game.match for game in feeds if game.match])


def choose_feeds(matches: Collection[int]) -> None:
    """Puts in force each match's latest feed whose correction stands, or else its first."""
    for batch in in_batches(matches):
        feeds = KillFeed.objects.filter(match__in=batch)
        chosen = []
        listed = feeds.select_related("correction", "match").order_by("pk")
        for first, *later in map_reduce(listed, lambda feed: feed.match_id).values():
            standing = [feed for feed in later if _supersession(feed).state == Correction.State.APPLIED]
            chosen.append((standing or [first])[-1].pk)
        feeds.update(in_force=Q(pk__in=chosen))
        mark_kills_stale(feeds)


def release_feeds(matches: Collection[Match]) -> None:
    """Call it before these matches lose their scoreboards."""
    feeds = KillFeed.objects.filter(match__among=[match.pk for match in matches])
    mark_kills_stale(feeds)
    feeds.update(match=None, in_force=False)


def keep_feeds(completed: Collection[Match]) -> None:
    """A roster that has been replaced passes its kills to the scoreboard that came."""
    feeds = KillFeed.objects.filter(match__among=[match.pk for match in completed])
    for feed in feeds.select_related("match"):
        match = feed.match
        if match:
            feed.played_at, feed.match_fingerprint = match.played_at, match.fingerprint
            feed.counts_from = min(feed.counts_from, match.played_at)
            feed.save()
            choose_feeds([match.pk])


def attach_waiting_feeds() -> None:
    for feed in _feeds_whose_match_has_come():
        feed.match = Match.objects.get(pk=feed.home)
        feed.save()
        Correction.objects.filter(kill_feed=feed).update(match_id=feed.match.external_id)
        choose_feeds([feed.home])


@prepared
def _feeds_whose_match_has_come() -> QuerySet[KillFeed, Any]:
    homes = Match.objects.filter(played_at=OuterRef("played_at"), fingerprint=OuterRef("match_fingerprint"))
    waiting = KillFeed.objects.filter(match=None).annotate(
        home=Subquery(homes.order_by("pk").values("pk")[:1])
    )
    return waiting.filter(home__isnull=False).order_by("pk")


def refresh_digests(renamed: Collection[Weapon]) -> None:
    """A digest holds its weapons' names, and a feed that comes again must still be known."""
    feeds = Kill.objects.filter(weapon__in=renamed).values_list("feed", flat=True).distinct()
    for batch in in_batches(list(feeds)):
        fields = ("feed", "killed_at", "killer", "victim", "by_bot", "weapon__name", "arms_level")
        rows: Any = Kill.objects.filter(feed__among=batch).values_list(*fields)
        by_feed = map_reduce(rows, lambda row: row[0], NewKill._make)
        update_rows(KillFeed, ["digest"], [(_digest(kills), feed) for feed, kills in by_feed.items()])


def _supersession(feed: KillFeed) -> Correction:
    if feed.correction is None:
        feed.correction = Correction.objects.create(
            kind=Correction.Kind.KILLS,
            state=Correction.State.APPLIED,
            applied_at=timezone.now(),
            match_id=str(feed.match),
            reason=f"A different feed, of {counted(feed.kills.count(), 'kill')}, was reported.",
        )
        feed.save(update_fields=["correction"])
        audit(Actor.automatic(), "Applied: replace a kill feed", feed.correction, feed.correction.reason)
    return feed.correction


def _digest(kills: Sequence[NewKill]) -> str:
    # Digests are stored, so this list must never change.
    lines = (
        repr(
            (
                k.killed_at.timestamp(),
                k.killer,
                k.victim,
                k.by_bot,
                folded_weapon(k.weapon or ""),
                k.arms_level,
            )
        )
        for k in kills
    )
    return hashlib.sha256("".join(sorted(lines)).encode()).hexdigest()


def _weapon_keys(names: Sequence[str]) -> dict[str, int]:
    spellings = {name: folded_weapon(name) for name in dict.fromkeys(names)}
    keys = dict(Weapon.objects.values_list("folded", "pk")) if names else {}
    for name, folded in spellings.items():
        if folded not in keys:
            keys[folded] = Weapon.objects.create(name=name, folded=folded).pk
    return {name: keys[folded] for name, folded in spellings.items()}
