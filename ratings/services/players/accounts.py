"""Makes accounts and keeps their names. Writers hold `ratings_lock`."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import NamedTuple

from django.utils import timezone

from elefrac_admin.db.bulk import in_batches, insert_rows, update_rows
from elefrac_admin.names import folded_name, tidy_name
from ratings.core.reports import FURTHEST_AHEAD
from ratings.models import MatchImport, Player, PlayerName
from ratings.services.facts.changes import Touched
from ratings.services.players.identities import known_keys


class Sighting(NamedTuple):
    player: int
    name: str
    at: datetime


def ensure_players(
    player_ids: Collection[str], touched: Touched, source: MatchImport | None = None
) -> dict[str, int]:
    """Returns the key for each id, and creates the players who are new."""
    keys = known_keys(player_ids)
    new = set(player_ids) - keys.keys()
    if not new:
        return keys
    # A staged import may hold some of them. They are claimed, so that discarding it leaves them.
    theirs = Player.with_staged.filter(external_id__among=new)
    hidden = set(theirs.values_list("external_id", flat=True))
    if hidden:
        theirs.update(imported_by=source)
    rows = [
        (id_, "" if id_.isascii() else folded_name(id_), id_, "", "", source and source.pk)
        for id_ in sorted(new - hidden)
    ]
    insert_rows(Player, ("external_id", "folded_id", "name", "discord_id", "tier", "imported_by"), rows)
    created = dict(theirs.values_list("external_id", "pk"))
    touched.players.update(created.values())
    return keys | created


def record_names(sightings: Iterable[Sighting]) -> None:
    """A player goes by the name that was seen last, whatever order the reports come in."""
    seen: dict[int, dict[str, datetime]] = defaultdict(dict)
    for player, name, at in sightings:
        seen[player][name] = max(at, seen[player].get(name, at))

    for batch in in_batches(seen):
        accounts = Player.with_staged.filter(pk__among=batch, tombstone="")
        current, stored = {}, {}
        for player, shown, key, name, at in accounts.values_list(
            "pk", "name", "names__pk", "names__name", "names__last_seen_at"
        ):
            current[player] = shown
            if key is None:
                continue
            stored[player, name] = key, at
            # A name that was stored untidied now comes tidy when the same report is sent again.
            if tidy_name(name) != name and seen[player].get(tidy_name(name) or "") == at:
                del seen[player][tidy_name(name) or ""]
            seen[player][name] = max(at, seen[player].get(name, at))

        new, seen_again = [], []
        for player in current:
            for name, at in seen[player].items():
                if (player, name) not in stored:
                    new.append((player, name, folded_name(name), at))
                elif at > stored[player, name][1]:
                    seen_again.append((at, stored[player, name][0]))
        insert_rows(PlayerName, ("player", "name", "folded", "last_seen_at"), new)
        update_rows(PlayerName, ["last_seen_at"], seen_again)
        latest = {player: _latest(seen[player]) for player in current}
        update_rows(
            Player, ["name"], [(name, player) for player, name in latest.items() if name != current[player]]
        )


def _latest(names: dict[str, datetime]) -> str:
    """A name from a wrong clock would otherwise outlast every later one."""
    believable = timezone.now() + FURTHEST_AHEAD
    return max(names, key=lambda name: (names[name] <= believable, names[name], name))
