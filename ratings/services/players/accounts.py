"""Makes accounts and keeps their names. Writers hold `ratings_lock`."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import NamedTuple

from django.utils import timezone

from elefrac_admin.db.bulk import in_batches, insert_rows, update_rows
from elefrac_admin.names import folded_name, tidy_name
from ratings.core.reports import FURTHEST_AHEAD
from ratings.models import Player, PlayerName
from ratings.services.facts.changes import Touched
from ratings.services.players.identities import known_keys


class Sighting(NamedTuple):
    player: int
    name: str
    at: datetime


def ensure_players(player_ids: Collection[str], touched: Touched) -> dict[str, int]:
    """The key for each id, creating the players who are new."""
    keys = known_keys(player_ids)
    if new := sorted(set(player_ids) - keys.keys()):
        rows = [(id_, "" if id_.isascii() else folded_name(id_), id_, "", "") for id_ in new]
        insert_rows(Player, ("external_id", "folded_id", "name", "discord_id", "tier"), rows)
        created = known_keys(new)
        touched.players.update(created.values())
        keys |= created
    return keys


def record_names(sightings: Iterable[Sighting]) -> None:
    """A player goes by the name that was seen last, whatever order the reports come in."""
    seen: dict[int, dict[str, datetime]] = defaultdict(dict)
    for player, name, at in sightings:
        seen[player][name] = max(at, seen[player].get(name, at))

    erased = Player.objects.filter(tombstone__gt="").values_list("pk", flat=True) if seen else []
    for batch in in_batches(seen.keys() - set(erased)):
        stored = PlayerName.objects.filter(player__in=batch)
        for player, name, at in stored.values_list("player", "name", "last_seen_at"):
            # A name that was stored untidied now comes tidy when the same report is sent again.
            if (tidy := tidy_name(name)) != name and seen[player].get(tidy) == at:
                del seen[player][tidy]
            seen[player][name] = max(at, seen[player].get(name, at))
        stored.delete()
        names = [
            (player, name, folded_name(name), at) for player in batch for name, at in seen[player].items()
        ]
        insert_rows(PlayerName, ("player", "name", "folded", "last_seen_at"), names)

        latest = {player: _latest(seen[player]) for player in batch}
        current = Player.objects.filter(pk__in=batch).values_list("pk", "name")
        update_rows(
            Player, ["name"], [(latest[player], player) for player, name in current if name != latest[player]]
        )


def _latest(names: dict[str, datetime]) -> str:
    """A name from a wrong clock would otherwise outlast every later one."""
    believable = timezone.now() + FURTHEST_AHEAD
    return max(names, key=lambda name: (names[name] <= believable, names[name], name))
