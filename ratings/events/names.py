"""The names typed beside an event's results. A slip there must not rename a player everywhere."""

from collections.abc import Iterable
from datetime import date

from ratings.core.days import start_of
from ratings.core.event_reports import Entry
from ratings.models import Event, Player
from ratings.players.accounts import Sighting, record_names
from ratings.players.identities import known_keys

NAMES_SHOWN = 3


class EventNames:
    """Names only the players who have no name yet, or are known from nothing but the `edited` event."""

    def __init__(self, entries: Iterable[tuple[date, Entry]], edited: Event | None = None) -> None:
        named = [(day, entry.player_id, entry.player_name) for day, entry in entries if entry.player_name]
        accounts = known_keys(player_id for _, player_id, _ in named)
        players = Player.objects.prefetch_related("names").in_bulk(accounts.values())
        self._new: list[tuple[date, str, str]] = []
        self._misspelt: list[Player] = []
        self._unused: dict[str, Player] = {}
        for day, player_id, name in named:
            player = players.get(accounts.get(player_id, 0))
            known = list(player.names.all()) if player else []
            is_chosen = bool(player and player.name_is_chosen)
            if not player or (all(past.by_staff for past in known) and not is_chosen):
                self._new.append((day, player_id, name))
            elif name != player.name and edited and not is_chosen and _is_only_in(edited, player):
                self._new.append((day, player_id, name))
                self._misspelt.append(player)
            elif name not in (past.name for past in known):
                self._unused[name] = player

    def store(self) -> None:
        """Call it once the accounts exist."""
        for player in self._misspelt:
            player.names.filter(by_staff=False).delete()
        accounts = known_keys(player_id for _, player_id, _ in self._new)
        record_names(Sighting(accounts[player_id], name, start_of(day)) for day, player_id, name in self._new)

    def notes(self) -> list[str]:
        if not self._unused:
            return []
        examples = ", ".join(
            f"{name} is {player}" for name, player in list(self._unused.items())[:NAMES_SHOWN]
        )
        return [
            f"Names that differ from the stored ones, which stay: {len(self._unused):,} ({examples}). "
            "Check those ids. A player's page can rename them."
        ]


def _is_only_in(event: Event, player: Player) -> bool:
    elsewhere = (player.appearances, player.levels, player.event_results.exclude(event=event))
    return player.event_results.filter(event=event).exists() and not any(rows.exists() for rows in elsewhere)
