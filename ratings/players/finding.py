"""Finds the player whom a bot names by an id, or whom staff name in a box."""

import secrets
from collections import defaultdict
from collections.abc import Collection, Iterator

from django.db.models import Q, QuerySet, TextField, Value
from django.db.models.functions import Lower, Replace
from more_itertools import first

from elefrac_admin.db.prepared import prepared
from elefrac_admin.errors import Conflict, NotFound, Refusal
from elefrac_admin.names import folded_name
from elefrac_admin.tablefile.values import word_of
from ratings.core.reports import PlayerReport
from ratings.ledger.generations import ratings_lock
from ratings.models import Player, PlayerName
from ratings.players.identities import erased_accounts
from ratings.players.reports import report_players

IDS_SHOWN = 10


def by_player_id(player_id: str) -> Player | None:
    if "\x00" in player_id:
        return None
    account = first(_accounts_with_id(player_id), None) or erased_accounts([player_id]).get(player_id)
    return account.person if account else None


def by_discord_id(discord_id: str) -> Player | None:
    """An account that the game knows comes before one that was opened with only the Discord id."""
    accounts = _accounts_with_discord_id(discord_id)
    found = {account.person for account in accounts if account.external_id != discord_id}
    if len(found) > 1:
        raise Conflict("discord_id: several players have this id. Send the player_id instead.")
    return found.pop() if found else by_player_id(discord_id)


@prepared
def _accounts_with_id(player_id: str) -> QuerySet[Player]:
    return Player.objects.filter(external_id=player_id)


@prepared
def _accounts_with_discord_id(discord_id: str) -> QuerySet[Player]:
    return Player.objects.filter(discord_id=discord_id).select_related("merged_into")


def find_player(player_id: str | None, discord_id: str | None) -> Player:
    player = by_player_id(player_id) if player_id else by_discord_id(discord_id or "")
    if player is None:
        raise NotFound(f"{'player_id' if player_id else 'discord_id'}: no player has this id.")
    return player


def find_or_add_player(player_id: str | None, discord_id: str | None, name: str | None = None) -> Player:
    """Given both ids, it links them. A newcomer who has only a Discord id gets that as their player id.

    Someone who comes back by their Discord id after an erasure starts as a new player.
    """
    with ratings_lock():
        known = by_player_id(player_id) if player_id else by_discord_id(discord_id or "")
        if known and known.tombstone:
            if player_id:
                return known
            # Their Discord id cannot be the new player id, because it still stands for the erased account.
            known, player_id = None, f"discord-{secrets.token_hex(6)}"
        is_linked = known and (discord_id in (None, known.discord_id) or (not player_id and known.discord_id))
        if known and is_linked and name in (None, known.name):
            return known
        account = player_id or (known.external_id if known else discord_id) or ""
        report_players([PlayerReport(account, name, discord_id=None if is_linked else discord_id)])
        return find_player(account, None)


def player_called(text: str, *, besides: Player | None = None) -> Player | None:
    """Gives the person whom staff mean by this text, and refuses if several fit it equally.

    An exact player id comes first, then a Discord id, then an id or a present name whatever its letter case
    and spacing, then a past name. `besides` is found by nothing but an exact player id.
    """
    account = accounts_called([text], besides=besides).get(text)
    return account.person if account else None


def accounts_called(texts: Collection[str], *, besides: Player | None = None) -> dict[str, Player]:
    """Is `player_called` for many texts in as few queries, but gives an alias where a text names one."""
    sought = {text for text in texts if text.strip() and "\x00" not in text}
    exact = Player.objects.filter(external_id__among=sought).select_related("merged_into")
    found = {account.external_id: account for account in exact}
    found |= erased_accounts(sought - found.keys())
    if unknown := [text for text in texts if text in sought and text not in found]:
        candidates = _Candidates(unknown, besides)
        found |= {text: account for text in unknown if (account := candidates.best_for(text))}
    return found


class _Candidates:
    """The few accounts that some texts could mean."""

    def __init__(self, texts: Collection[str], besides: Player | None) -> None:
        words = {_loose(text) for text in texts}
        names = PlayerName.objects.alias(word=_unspaced("folded")).filter(word__among=words)
        self._names: dict[int, list[str]] = defaultdict(list)
        for key, name in names.values_list("player", "name"):
            self._names[key].append(name)
        # SQLite lowers only ASCII, and any other id has its `folded_id`.
        accounts = Player.objects.alias(
            ascii_word=Lower(_unspaced("external_id")), word=_unspaced("folded_id")
        ).filter(
            Q(discord_id__among=texts)
            | Q(ascii_word__among=words)
            | Q(word__among=words)
            | Q(pk__among=self._names)
            | Q(tombstone__gt="")  # Their stand-in names have no `PlayerName`.
        )
        self._accounts = [
            account
            for account in accounts.select_related("merged_into").order_by("pk")
            if not (besides and account.person_key == besides.person_key)
        ]

    def best_for(self, text: str) -> Player | None:
        fitting = next(filter(None, self._fits(text)), [])
        ids = sorted({account.person.external_id for account in fitting})
        if len(ids) > 1:
            more = f" and {len(ids) - IDS_SHOWN:,} more" if len(ids) > IDS_SHOWN else ""
            listed = ", ".join(ids[:IDS_SHOWN])
            raise Refusal(f"Several players go by {text}. Give the id of one: {listed}{more}.")
        return min(fitting, key=lambda account: account.merged_into_id is not None, default=None)

    def _fits(self, text: str) -> Iterator[list[Player]]:
        """Yields those who fit in each way, the surest first. Accents only tell two names apart."""
        yield [account for account in self._accounts if account.discord_id == text]
        for names_of in (self._present_names, self._past_names):
            for fold in (word_of, _loose):
                yield [account for account in self._accounts if fold(text) in map(fold, names_of(account))]

    def _present_names(self, account: Player) -> list[str]:
        """A person goes by the name of the account that stayed, so an alias's name is a past one."""
        return [account.external_id] if account.merged_into_id else [account.external_id, account.name]

    def _past_names(self, account: Player) -> list[str]:
        return self._names.get(account.pk, [])


def _loose(text: str) -> str:
    return "".join(folded_name(text).split())


def _unspaced(column: str) -> Replace:
    return Replace(column, Value(" "), output_field=TextField())
