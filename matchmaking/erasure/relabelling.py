"""Gives labels their stand-ins, in every column that holds one. Everything here runs under `ratings_lock`."""

import secrets
from collections.abc import Collection, Sequence
from functools import partial

from elefrac_admin.errors import Refusal
from elefrac_admin.names import tidy_name
from matchmaking.core.redaction import Words, replaced
from matchmaking.erasure.columns import LABELS, MODES, Column
from matchmaking.erasure.labels import Label, words_in
from matchmaking.erasure.sieve import filled_rows, store
from ratings.core.event_reports import name_key
from ratings.core.kill_skill import folded_weapon
from ratings.core.labels import LabelKind
from ratings.core.records import MAX_MODE_KEY, Mode
from ratings.kills.feeds import refresh_digests
from ratings.models import AddedMode, ErasedLabel, Event, Weapon
from ratings.modes.erased_labels import StandIns, label_tombstone_of, sealed


def choose_stand_ins(labels: Sequence[Label], words: Words, chosen: dict[str, str]) -> dict[str, str]:
    """Returns `chosen`, with a stand-in for every other tombstone of these labels.

    Each has a random mark of its own, so that two labels never become one, here or in any backup.
    """
    chosen = dict(chosen)
    keys = [*Mode, *AddedMode.objects.values_list("key", flat=True)]
    for label in sorted(labels, key=lambda label: label.spellings[-1]):
        mark = f"erased-{secrets.token_hex(4)}"
        if not label.tombstones.isdisjoint(chosen):
            continue
        if old_key := _key_of(label):
            present = StandIns(chosen)
            others = [present.relabel(LabelKind.MODE, key) for key in keys if key != old_key]
            stand_in = _key_in_the_same_order(old_key, others, mark.replace("-", "_"))
        else:
            stand_in = tidy_name(replaced(*words_in(label.spellings[0], words), mark))
            stand_in = stand_in if len(stand_in) < _longest(label.kind) else mark
        chosen |= dict.fromkeys(label.tombstones, stand_in)
    return chosen


def replace_labels(labels: Sequence[Label], stand_ins: StandIns) -> None:
    """Leaves reports, bodies and free text to the caller."""
    tombstones = [tombstone for label in labels for tombstone in _tombstones_for(label, stand_ins)]
    for kind in {label.kind for label in labels}:
        for column in LABELS[kind] + (MODES if kind == LabelKind.MODE else []):
            _relabel(column, kind, stand_ins)
        # An earlier erasure's stand-in may have kept this person's name.
        for erased in ErasedLabel.objects.filter(kind=kind):
            if (present := stand_ins.relabel(kind, erased.stand_in)) != erased.stand_in:
                ErasedLabel.objects.filter(pk=erased.pk).update(stand_in=present)
    ErasedLabel.objects.bulk_create(tombstones, ignore_conflicts=True)
    _update_what_follows(set(stand_ins.replaced.values()))


def _key_of(label: Label) -> str | None:
    """A flawed result can name a mode that was never added."""
    added = AddedMode.objects.filter(key__in=label.spellings if label.kind == LabelKind.MODE else [])
    return added.values_list("key", flat=True).first()


def _key_in_the_same_order(old: str, others: Collection[str], mark: str) -> str:
    """Of a player's most played modes, the first in this order gives the rating that is listed."""
    before = max((key for key in others if key < old), default="")
    starts = ["", f"{before}_", *(f"{before[:length]}z" for length in range(len(before) + 1)), f"{before}0"]
    for key in ((start + mark)[:MAX_MODE_KEY] for start in starts):
        if key not in others and all((other < old) == (other < key) for other in others):
            return key
    raise Refusal("A mode cannot be given another key without changing a listed rating. Untick that mode.")


def _longest(kind: LabelKind) -> int:
    column = LABELS[kind][0]
    return column.model._meta.get_field(column.field).max_length  # type: ignore[union-attr, return-value]


def _tombstones_for(label: Label, stand_ins: StandIns) -> list[ErasedLabel]:
    key = _key_of(label)
    if label.kind == LabelKind.MODE and not key:
        return []  # An admin may yet add a mode of that name.
    return [
        ErasedLabel(
            kind=label.kind,
            tombstone=label_tombstone_of(label.kind, spelling),
            stand_in=stand_ins.relabel(label.kind, spelling),
            sealed_key=sealed(key, spelling) if key else "",
        )
        for spelling in label.spellings
    ]


def _relabel(column: Column, kind: LabelKind, stand_ins: StandIns) -> None:
    relabel, rows = partial(stand_ins.relabel, kind), column.model._base_manager
    if column.path:
        for row, value in filled_rows(column):
            if (changed := column.changed(value, relabel)) != value:
                store(column, row, changed)
        return
    for value in list(rows.order_by().values_list(column.field, flat=True).distinct()):
        if (changed := column.changed(value, relabel)) != value:
            rows.filter(**{column.field: value}).update(**{column.field: changed})


def _update_what_follows(stand_ins: set[str]) -> None:
    for event in Event.objects.filter(name__in=stand_ins):
        Event.objects.filter(pk=event.pk).update(key=name_key(event.name))
    for mode in AddedMode.objects.filter(key__in=stand_ins):
        AddedMode.objects.filter(pk=mode.pk).update(name=f"Erased mode {mode.pk}", past_names=[])
    weapons = list(Weapon.objects.filter(name__in=stand_ins))
    for weapon in weapons:
        Weapon.objects.filter(pk=weapon.pk).update(folded=folded_weapon(weapon.name))
    refresh_digests(weapons)
