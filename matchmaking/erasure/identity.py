"""Everything that is known to name a person."""

import secrets
from collections.abc import Sequence
from itertools import chain

from matchmaking.core.redaction import Words, is_searched
from matchmaking.erasure.columns import REPORTS
from matchmaking.erasure.sieve import RowKeys, Sieve
from ratings.models import Correction, PastDiscordId, Player, PlayerName
from ratings.players.identities import tombstone_of, with_aliases


class Identity:
    """`stand_ins` has, for each of their ids, the one that takes its place.

    `erasures` are those that are about them, and `also` are rows to read whatever words they hold.
    """

    def __init__(
        self,
        accounts: Sequence[Player],
        stand_ins: dict[str, str],
        erasures: Sequence[Correction],
        also: RowKeys | None = None,
    ) -> None:
        self.accounts, self.stand_ins, self.erasures = accounts, stand_ins, erasures
        self._ids = {*stand_ins, *(account.external_id for account in accounts)}
        own = sorted(filter(is_searched, self._own_words()))
        others = Player.objects.exclude(pk__in=[account.pk for account in accounts])
        their_names = PlayerName.objects.filter(player__in=others).values_list("name", flat=True)
        self.words = Words(own, chain(their_names, others.values_list("external_id", flat=True)))
        self.sieve = Sieve([*stand_ins, *own], also)

    @classmethod
    def of(cls, erasure: Correction) -> "Identity":
        return cls(*accounts_and_stand_ins(erasure), [erasure])

    def played_in(self, record: dict) -> bool:
        return any(line["player_id"] in self._ids for line in record["lines"])

    def _own_words(self) -> set[str]:
        words = {
            *self.stand_ins,
            *(word for erasure in self.erasures for word in erasure.changes.get("words", [])),
            *(account.discord_id for account in self.accounts),
            *PlayerName.with_hidden.filter(player__in=self.accounts).values_list("name", flat=True),
            *PastDiscordId.objects.filter(player__in=self.accounts).values_list("discord_id", flat=True),
        }
        # The names in a held result reach no account.
        for column in REPORTS:
            rows = Sieve(self._ids).holding(column.model._base_manager.all(), [column.field])
            records = filter(None, rows.values_list(column.field, flat=True).iterator())
            lines = (line for record in records for line in record["lines"] if not line["is_bot"])
            words.update(line["player_name"] or "" for line in lines if line["player_id"] in self._ids)
        return words


def accounts_and_stand_ins(erasure: Correction) -> tuple[list[Player], dict[str, str]]:
    """An erasure covers its player, and every account that is merged with theirs."""
    person = Player.objects.get(pk=erasure.player_id or 0).person_key
    accounts = list(Player.objects.filter(with_aliases([person])))
    stand_ins = {
        account.external_id: f"erased-{secrets.token_hex(6)}" for account in accounts if not account.tombstone
    }
    # When someone is erased again, an id that the admin typed is known by its hash.
    erased = {account.tombstone: account.external_id for account in accounts}
    for word in erasure.changes.get("words", []):
        if stand_in := erased.get(tombstone_of(word)):
            stand_ins[word] = stand_in
    return accounts, stand_ins
