"""Everything that is known to name a person."""

import secrets
from functools import cached_property
from itertools import chain

from matchmaking.core.redaction import Words
from matchmaking.models import ReceivedResult
from ratings.models import Correction, PastDiscordId, Player, PlayerName
from ratings.services.players.identities import tombstone_of, with_aliases


class Identity:
    """An identity covers an erasure's player, and every account that is merged with theirs."""

    def __init__(self, erasure: Correction) -> None:
        person = Player.objects.get(pk=erasure.player_id or 0).person_key
        self.accounts = list(Player.objects.filter(with_aliases([person])))
        self._typed: list[str] = erasure.changes.get("words", [])
        # For each of their ids, the one that takes its place.
        self.stand_ins = {
            account.external_id: f"erased-{secrets.token_hex(6)}"
            for account in self.accounts
            if not account.tombstone
        }
        # When someone is erased again, an id that the admin typed is known by its hash.
        erased = {account.tombstone: account.external_id for account in self.accounts}
        for word in self._typed:
            if stand_in := erased.get(tombstone_of(word)):
                self.stand_ins[word] = stand_in
        self._ids = {*self.stand_ins, *(account.external_id for account in self.accounts)}

    def played_in(self, record: dict) -> bool:
        return any(line["player_id"] in self._ids for line in record["lines"])

    @cached_property
    def words(self) -> Words:
        """Reads every received result, because the names in a held one reach no account."""
        records = ReceivedResult.objects.values_list("record", flat=True).iterator()
        lines = (line for record in records for line in record["lines"])
        own = chain(
            self.stand_ins,
            self._typed,
            (account.discord_id for account in self.accounts),
            PlayerName.with_hidden.filter(player__in=self.accounts).values_list("name", flat=True),
            PastDiscordId.objects.filter(player__in=self.accounts).values_list("discord_id", flat=True),
            (line["player_name"] or "" for line in lines if line["player_id"] in self._ids),
        )
        others = Player.objects.exclude(pk__in=[account.pk for account in self.accounts])
        their_names = PlayerName.objects.filter(player__in=others).values_list("name", flat=True)
        return Words(set(own), chain(their_names, others.values_list("external_id", flat=True)))
