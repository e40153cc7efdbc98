"""What an import adds besides matches, marked so that undoing it takes that away. Hold `ratings_lock`."""

from collections.abc import Sequence

from elefrac_admin.audit.services import audit
from elefrac_admin.errors import Conflict
from elefrac_admin.jobs.outcomes import running_actor
from ratings.core.reports import PlayerReport
from ratings.models import AddedMode, Match, MatchImport, all_mode_choices
from ratings.modes.editing import store_planned_modes
from ratings.players.identities import known_keys
from ratings.players.imported_details import give_ids_as_discord_ids, give_names


def store_modes_and_audit(planned: Sequence[AddedMode], file_name: str, live: MatchImport | None) -> None:
    """`live` is `None` for a file that brought no match."""
    added = store_planned_modes(planned, live)
    modes = [key for key, _ in all_mode_choices()]
    if live and Match.objects.filter(imported_by=live).exclude(mode__among=modes).exists():
        raise Conflict("One of its modes has been removed meanwhile, so nothing was imported. Try again.")
    if live or added:
        new_modes = f", which added these modes: {', '.join(map(str, added))}" if added else ""
        audit(running_actor(), "Imported matches", live, f"From {file_name}{new_modes}.")


def store_player_details(players: Sequence[PlayerReport], source: MatchImport | None) -> None:
    keys = known_keys(player.player_id for player in players)
    known = {keys[player.player_id]: player for player in players if player.player_id in keys}
    give_names({key: player.player_name for key, player in known.items() if player.player_name}, source)
    give_ids_as_discord_ids([key for key, one in known.items() if one.discord_id == one.player_id], source)
