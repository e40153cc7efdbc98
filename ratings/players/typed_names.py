"""From the names that people type to the players whom they mean."""

from collections import defaultdict
from collections.abc import Iterable

from elefrac_admin.names import folded_name
from elefrac_admin.tablefile.values import Unreadable, folded, word_of
from ratings.core.look_alikes import look_alikes
from ratings.models import Player
from ratings.players.identities import erased_accounts

PAIRS_SHOWN = 20


class TypedNames:
    """A name is matched to an id, then to a current name, whatever its letter case and spacing."""

    def __init__(self, written: Iterable[str] = ()) -> None:
        stored = list(Player.objects.order_by("pk").values_list("external_id", "name", "pk", "merged_into"))
        self._ids = {player_id for player_id, *_ in stored}
        self._shown = [name for _, name, _, merged_into in stored if not merged_into]
        # Each holds, for a word, one id of each person who goes by it.
        self._by_id: dict[str, dict[int, str]] = defaultdict(dict)
        self._by_name: dict[str, dict[int, str]] = defaultdict(dict)
        for player_id, name, key, merged_into in stored:
            self._by_id[word_of(player_id)].setdefault(merged_into or key, player_id)
            self._by_name[word_of(name)].setdefault(merged_into or key, player_id)
        self._erased: dict[str, str] = {}
        self.new: dict[str, str] = {}
        self.look_for_erased(written)

    def look_for_erased(self, written: Iterable[str]) -> None:
        """An erased player is known only by the exact id that they had."""
        self._erased |= {word_of(player_id): player_id for player_id in erased_accounts(set(written))}

    def knows(self, name: str) -> bool:
        word = word_of(name)
        return word in self._by_id or word in self._by_name or word in self._erased

    def is_id(self, name: str) -> bool:
        return name in self._ids

    def is_erased(self, name: str) -> bool:
        return word_of(name) in self._erased

    def id_of(self, name: str) -> str:
        if name in self._ids:
            return name
        word = word_of(name)
        if word in self._erased:
            return self._erased[word]
        fitting = list((self._by_id.get(word) or self._by_name.get(word, {})).values())
        if len(fitting) > 1:
            raise Unreadable(f"this fits several players; write the id of one: {', '.join(fitting[:5])}")
        return fitting[0] if fitting else self.new.setdefault(word, name)

    def is_new(self, player_id: str) -> bool:
        return word_of(player_id) in self.new and player_id not in self._ids

    def notes(self) -> list[str]:
        names = [*self._shown, *self.new.values()] if self.new else []
        pairs = look_alikes({name: folded(folded_name(name)) for name in names}, self.new.values())
        if not pairs:
            return []
        listed = "; ".join(f"{first} and {second}" for first, second in pairs[:PAIRS_SHOWN])
        more = f"; and {len(pairs) - PAIRS_SHOWN:,} more" if len(pairs) > PAIRS_SHOWN else ""
        return [
            f"These names look alike, but count as different players: {listed}{more}. Mend any slip in the "
            "sheet, or merge the two later."
        ]
