"""Finds the player whom a bot names, by their player id or by their Discord id."""

from elefrac_admin.errors import Conflict, NotFound
from ratings.core.reports import PlayerReport
from ratings.ledger.generations import ratings_lock
from ratings.models import Player
from ratings.players.identities import erased_accounts
from ratings.players.reports import report_players


def by_player_id(player_id: str) -> Player | None:
    if "\x00" in player_id:
        return None
    account = Player.objects.filter(external_id=player_id).first()
    account = account or erased_accounts([player_id]).get(player_id)
    return account.person if account else None


def by_discord_id(discord_id: str) -> Player | None:
    """An account that the game knows comes before one that was opened with only the Discord id."""
    accounts = list(Player.objects.filter(discord_id=discord_id).select_related("merged_into"))
    found = {account.person for account in accounts if account.external_id != discord_id}
    if len(found) > 1:
        raise Conflict("discord_id: several players have this id. Send the player_id instead.")
    return found.pop() if found else by_player_id(discord_id)


def find_player(player_id: str | None, discord_id: str | None) -> Player:
    player = by_player_id(player_id) if player_id else by_discord_id(discord_id or "")
    if player is None:
        raise NotFound(f"{'player_id' if player_id else 'discord_id'}: no player has this id.")
    return player


def find_or_add_player(player_id: str | None, discord_id: str | None) -> Player:
    """Given both ids, it links them. A newcomer who has only a Discord id gets that as their player id."""
    with ratings_lock():
        known = by_player_id(player_id) if player_id else by_discord_id(discord_id or "")
        if known and (discord_id in (None, known.discord_id) or (not player_id and known.discord_id)):
            return known
        report_players([PlayerReport(player_id or discord_id or "", discord_id=discord_id)])
        return find_player(player_id or discord_id, None)
