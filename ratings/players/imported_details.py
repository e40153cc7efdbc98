"""The names and Discord ids that an import gives, which go when it is undone. Hold `ratings_lock`."""

from collections.abc import Collection, Mapping

from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from elefrac_admin.names import tidy_name
from ratings.models import ImportedDiscordId, IsLive, MatchImport, Player, PlayerName
from ratings.players.accounts import Sighting, record_names


def give_names(names: Mapping[int, str], source: MatchImport | None) -> None:
    """A name that the player has had keeps its time, so that an old file does not bring it back."""
    rows = PlayerName.objects.filter(player__among=names, by_staff=False).order_by("last_seen_at")
    seen = {
        (player, tidy_name(name)): at
        for player, name, at in rows.values_list("player", "name", "last_seen_at")
    }
    now = timezone.now()
    record_names(
        (Sighting(player, name, seen.get((player, name), now)) for player, name in names.items()), source
    )


def give_ids_as_discord_ids(keys: Collection[int], source: MatchImport | None) -> None:
    """A player who has another Discord id keeps it."""
    players = Player.objects.filter(pk__among=keys, tombstone="")
    lacking = players.filter(discord_id="")
    if source:
        only_imported = players.filter(_is_imported(), discord_id=F("external_id"))
        given = (lacking | only_imported).values_list("pk", flat=True)
        ImportedDiscordId.objects.bulk_create(
            (ImportedDiscordId(player_id=key, match_import=source) for key in given), ignore_conflicts=True
        )
    lacking.update(discord_id=F("external_id"))


def refresh_details(changed: MatchImport) -> None:
    """Call it once an import has been undone or put back."""
    named = PlayerName.with_hidden.filter(imported_by=changed).values_list("player", flat=True)
    record_names([], also=set(named))
    given = ImportedDiscordId.objects.filter(match_import=changed).values("player")
    players = Player.with_hidden.filter(pk__in=given, tombstone="")
    players.filter(~_is_imported(), discord_id=F("external_id")).update(discord_id="")
    players.filter(_is_imported(), discord_id="").update(discord_id=F("external_id"))


def _is_imported() -> Exists:
    return Exists(ImportedDiscordId.objects.filter(IsLive("match_import"), player=OuterRef("pk")))
