"""Knows the labels that erasures have replaced, by their hashes."""

import hashlib
from collections.abc import Callable, Iterator, Mapping

from django.db.models import QuerySet

from elefrac_admin.db.prepared import prepared
from elefrac_admin.names import tidy_name
from elefrac_admin.sealing import seal, unseal
from elefrac_admin.tablefile.values import folded
from ratings.core.event_reports import name_key
from ratings.core.kill_skill import folded_weapon
from ratings.core.labels import LabelKind
from ratings.models import ErasedLabel

# Spellings are one label just where the rest of the product takes them for one, or ratings would move.
_FOLDS: dict[LabelKind, Callable[[str], str]] = {
    LabelKind.MAP: str.casefold,
    LabelKind.CLASS: lambda name: tidy_name(name).casefold(),
    LabelKind.BOT: tidy_name,
    LabelKind.WEAPON: folded_weapon,
    LabelKind.MODE: folded,
    LabelKind.FACTION: name_key,
    LabelKind.EVENT: name_key,
}


def label_tombstone_of(kind: LabelKind, label: str) -> str:
    return hashlib.sha256(f"erased label, {kind}: {_FOLDS.get(kind, str)(label)}".encode()).hexdigest()


@prepared
def _stand_ins() -> QuerySet[ErasedLabel, tuple[str, str]]:
    return ErasedLabel.objects.values_list("tombstone", "stand_in")


class StandIns:
    """Gives erased labels their stand-ins, and remembers which it was asked for."""

    def __init__(self, by_tombstone: Mapping[str, str]) -> None:
        self._by_tombstone = by_tombstone
        self._asked: dict[tuple[LabelKind, str], str] = {}

    @classmethod
    def stored(cls) -> "StandIns":
        return cls(dict(_stand_ins()))

    def __bool__(self) -> bool:
        return bool(self._by_tombstone)

    def relabel(self, kind: LabelKind, label: str) -> str:
        if not (self and label):
            return label
        if (kind, label) not in self._asked:
            self._asked[kind, label] = self._by_tombstone.get(label_tombstone_of(kind, label), label)
        return self._asked[kind, label]

    @property
    def replaced(self) -> dict[str, str]:
        return {label: present for (_, label), present in self._asked.items() if present != label}


class ErasedModeKeys(Mapping[str, str]):
    """The key that an erased mode had, by any of its spellings. They can be looked up, but not listed."""

    def __getitem__(self, spelling: str) -> str:
        erased = ErasedLabel.objects.filter(tombstone=label_tombstone_of(LabelKind.MODE, spelling)).first()
        if erased is None:
            raise KeyError(spelling)
        return unseal(bytes.fromhex(erased.sealed_key), folded(spelling).encode()).decode()

    def __iter__(self) -> Iterator[str]:
        return iter(())

    def __len__(self) -> int:
        return 0


def sealed(key: str, spelling: str) -> str:
    return seal(key.encode(), folded(spelling).encode()).hex()
