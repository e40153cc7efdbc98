"""Makes accounts and keeps their names. Writers hold `ratings_lock`."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import NamedTuple

from django.utils import timezone

from elefrac_admin.db.bulk import insert_rows, update_rows
from elefrac_admin.names import folded_name, tidy_name
from ratings.core.reports import FURTHEST_AHEAD
from ratings.ledger.changes import Touched
from ratings.models import IsLive, MatchImport, Player, PlayerName
from ratings.players.identities import known_keys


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
    # Some may be hidden, as strays or by a staged or undone import. They are claimed, so that they stay.
    theirs = Player.with_hidden.filter(external_id__among=new)
    hidden = set(theirs.values_list("external_id", flat=True))
    if hidden:
        theirs.update(imported_by=source, is_stray=False)
    rows = [
        (id_, "" if id_.isascii() else folded_name(id_), id_, "", "", source and source.pk)
        for id_ in sorted(new - hidden)
    ]
    insert_rows(Player, ("external_id", "folded_id", "name", "discord_id", "tier", "imported_by"), rows)
    created = dict(theirs.values_list("external_id", "pk"))
    touched.players.update(created.values())
    return keys | created


def record_names(
    sightings: Iterable[Sighting], source: MatchImport | None = None, also: Collection[int] = ()
) -> None:
    """Unless staff chose one, a player goes by the name that was seen last, in whatever order it came.

    The players listed in `also` have no sighting, but their names have been hidden or shown.
    """
    seen: dict[int, dict[str, datetime]] = defaultdict(dict, {player: {} for player in also})
    for player, name, at in sightings:
        seen[player][name] = max(at, seen[player].get(name, at))

    giver = source and source.pk
    accounts = Player.with_hidden.filter(pk__among=seen, tombstone="")
    of_names = ("names__pk", "names__name", "names__last_seen_at", "names__imported_by", "names__by_staff")
    of_accounts = ("pk", "name", "name_is_chosen", "external_id")
    rows = accounts.values_list(*of_accounts, *of_names, IsLive("names__imported_by"))
    renamed = set()
    current, lacking, changed = {}, {player: dict(names) for player, names in seen.items()}, []
    for player, shown, is_chosen, player_id, key, name, at, given_by, by_staff, is_live in rows:
        current[player], own, new = (shown, player_id), seen[player], lacking[player]
        if is_chosen:
            renamed.add(player)
        if by_staff or not (key and (is_live or given_by == giver)):
            continue
        # A name that was stored untidied now comes tidy when the same report is sent again.
        if tidy_name(name) != name and new.get(tidy_name(name)) == at:
            del own[tidy_name(name)], new[tidy_name(name)]
        if given_by == giver and new.get(name, at) > at:
            changed.append((new[name], key))
        # No undo takes back what a server said, so an import need not repeat that.
        if given_by == giver or (given_by is None and new.get(name, at) <= at):
            new.pop(name, None)
        own[name] = max(at, own.get(name, at))

    added = [
        (player, name, folded_name(name), at, giver)
        for player in current
        for name, at in lacking[player].items()
    ]
    insert_rows(PlayerName, ("player", "name", "folded", "last_seen_at", "imported_by"), added)
    update_rows(PlayerName, ["last_seen_at"], changed)
    latest = {
        key: _latest(seen[key]) or player_id for key, (_, player_id) in current.items() if key not in renamed
    }
    update_rows(Player, ["name"], [(name, key) for key, name in latest.items() if name != current[key][0]])


def reported_name(player: Player) -> str:
    """The name that they would go by if staff had chosen none."""
    if not player.name_is_chosen:
        return player.name
    oldest_first = sorted(player.names.all(), key=lambda name: name.last_seen_at)
    seen = {name.name: name.last_seen_at for name in oldest_first if not name.by_staff}
    return _latest(seen) or player.external_id


def _latest(names: dict[str, datetime]) -> str:
    """A name from a wrong clock would otherwise outlast every later one."""
    believable = timezone.now() + FURTHEST_AHEAD
    return max(names, key=lambda name: (names[name] <= believable, names[name], name), default="")
