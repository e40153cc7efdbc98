"""Finds the labels that hold a person's name, and judges whether each is likely to be about them."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from django.db.models import Min, QuerySet
from more_itertools import first

from elefrac_admin.names import tidy_name
from elefrac_admin.tablefile.values import folded
from matchmaking.core.redaction import Redactor, Words
from matchmaking.erasure.columns import BODY, LABELS, REPORTS, Column
from matchmaking.erasure.identity import Identity
from matchmaking.erasure.sieve import filled_rows
from matchmaking.results.erased_names import as_sent
from ratings.core.labels import LabelKind, with_labels
from ratings.core.records import MODE_SPELLINGS
from ratings.core.reports import MatchReport
from ratings.ledger.generations import PRESETS
from ratings.models import AddedMode, ErasedLabel, Event, EventResult, Kill, Match, Participant
from ratings.modes.erased_labels import label_tombstone_of

STAND_INS = Column("ratings.ErasedLabel.stand_in")
_THE_PRODUCTS_OWN = {
    *(label_tombstone_of(LabelKind.MODE, spelling) for spelling in MODE_SPELLINGS),
    *(label_tombstone_of(LabelKind.RULE_SET, name) for name in PRESETS),
}


class Doubt(StrEnum):
    """Why a label is spared, unless the admin says otherwise."""

    NONE = "none"
    NAMESAKE = "namesake"
    USED_BY_OTHERS = "used_by_others"
    SETTING = "setting"
    LOGIN = "login"


class LabelMention(NamedTuple):
    """Says where a label was first found, so that a page can show it without searching again."""

    kind: LabelKind
    column: str
    row: int
    tombstone: str
    # Where the first of their words is, once the label is tidied.
    start: int
    end: int
    doubt: Doubt = Doubt.NONE

    @property
    def key(self) -> str:
        return ":".join(map(str, ("label", *self)))

    @classmethod
    def from_key(cls, key: str) -> "LabelMention":
        _, kind, column, row, tombstone, start, end, doubt = key.split(":")
        return cls(LabelKind(kind), column, int(row), tombstone, int(start), int(end), Doubt(doubt))


@dataclass
class Label:
    mention: LabelMention
    # The first is the one that the mention is of.
    spellings: list[str] = field(default_factory=list)

    @property
    def kind(self) -> LabelKind:
        return self.mention.kind

    @property
    def tombstones(self) -> set[str]:
        """Only a mode can have several, since its key and its names need not be spelt alike."""
        return {label_tombstone_of(self.kind, spelling) for spelling in self.spellings}


def find_labels(identity: Identity, erased: Container[str] = ()) -> list[Label]:
    """Finds those that hold one of the person's words, and those whose tombstone is among `erased`."""
    modes = {folded(spelling): mode for mode in AddedMode.objects.all() for spelling in mode.spellings}
    found: dict[str, Label] = {}
    seen = set()
    for kind, column, row, spelling in _stored_labels(identity):
        if (kind, spelling) in seen:
            continue
        seen.add((kind, spelling))
        tombstone = label_tombstone_of(kind, spelling)
        if tombstone not in _THE_PRODUCTS_OWN and (
            tombstone in erased or words_in(spelling, identity.words)[1]
        ):
            mode = modes.get(folded(spelling)) if kind == LabelKind.MODE else None
            called = label_tombstone_of(kind, mode.key) if mode else tombstone
            start, end = first(identity.words.spans(tidy_name(spelling)), (0, 0))
            label = found.setdefault(
                called, Label(LabelMention(kind, column.name, row, tombstone, start, end))
            )
            label.spellings += [spelling, *mode.spellings] if mode else [spelling]
    labels = list(found.values())
    _add_doubts(labels, identity)
    return labels


def words_in(spelling: str, words: Words) -> tuple[str, list[tuple[int, int]]]:
    """Returns the label as it is best read, and where the words are in that. Colour codes can hide one."""
    tidy = tidy_name(spelling)
    return (tidy, spans) if (spans := words.spans(tidy)) else (spelling, words.spans(spelling))


def labels_in(name: str, value: Any) -> list[tuple[LabelKind, str]]:
    """Lists the labels in a value of the column of this name."""
    found = []

    def note(kind: LabelKind, spelling: str) -> str:
        found.append((kind, spelling))
        return spelling

    if name == BODY.name:
        Redactor({}, str, relabel=as_sent(note)).json_text(value)
    if value and Column(name) in REPORTS:
        with_labels(MatchReport.from_json(value), note)
    for kind, columns in LABELS.items():
        for column in columns:
            if column.name == name:
                column.changed(value, lambda spelling, kind=kind: note(kind, spelling))  # type: ignore[misc]
    return found


def _stored_labels(identity: Identity) -> Iterator[tuple[LabelKind, Column, int, str]]:
    for column in {column.name: column for columns in LABELS.values() for column in columns}.values():
        # However many rows there are, few of them differ.
        distinct = column.model._base_manager.values(column.field).annotate(first=Min("pk")).order_by("first")
        for row, value in filled_rows(column) if column.path else distinct.values_list("first", column.field):
            yield from ((kind, column, row, spelling) for kind, spelling in labels_in(column.name, value))
    for column in (*REPORTS, BODY):
        for stored in identity.sieve.rows(column.model, [column.field]):
            held = labels_in(column.name, stored[column.field])
            yield from ((kind, column, stored["pk"], spelling) for kind, spelling in held)
    for erased in ErasedLabel.objects.order_by("pk"):
        yield LabelKind(erased.kind), STAND_INS, erased.pk, erased.stand_in


def _add_doubts(labels: list[Label], identity: Identity) -> None:
    used_by_others = set()
    for kind in {label.kind for label in labels}:
        spellings = [spelling for label in labels if label.kind == kind for spelling in label.spellings]
        for rows, name in _uses_without(identity, kind):
            used = rows.filter(**{f"{name}__among": spellings}).values_list(name, flat=True).distinct()
            used_by_others |= {label_tombstone_of(kind, spelling) for spelling in used}
    for label in labels:
        doubt = _doubt_about(label, identity.words, is_used_by_others=bool(label.tombstones & used_by_others))
        label.mention = label.mention._replace(doubt=doubt)


def _doubt_about(label: Label, words: Words, *, is_used_by_others: bool) -> Doubt:
    text, spans = words_in(label.spellings[0], words)
    if label.kind == LabelKind.STAFF:
        return Doubt.LOGIN
    if label.kind == LabelKind.SETTING:
        return Doubt.SETTING
    if all(words.is_shared(text[start:end]) for start, end in spans):
        return Doubt.NAMESAKE
    # A player may have taken the name of a map or a class, but bots are given the names of players.
    is_named_after_them = label.kind == LabelKind.BOT and words.is_whole(text)
    return Doubt.USED_BY_OTHERS if is_used_by_others and not is_named_after_them else Doubt.NONE


def _uses_without(identity: Identity, kind: LabelKind) -> list[tuple[QuerySet[Any], str]]:
    """Gives the rows of the matches or events that they did not play in, with the field for this kind."""
    matches = Participant.objects.filter(player__in=[one.person_key for one in identity.accounts]).values(
        "match"
    )
    events = EventResult.objects.filter(account__in=identity.accounts).values("event")
    lines = Participant.objects.exclude(match__in=matches)
    uses: dict[LabelKind, list[tuple[QuerySet[Any], str]]] = {
        LabelKind.MAP: [(Match.with_hidden.exclude(pk__in=matches), "map")],
        LabelKind.MODE: [(Match.with_hidden.exclude(pk__in=matches), "mode")],
        LabelKind.CLASS: [(lines, "player_class")],
        LabelKind.BOT: [(lines, "bot_id"), (lines, "bot_name")],
        LabelKind.WEAPON: [(Kill.objects.exclude(feed__match__in=matches), "weapon__name")],
        LabelKind.FACTION: [(EventResult.objects.exclude(event__in=events), "faction")],
        LabelKind.EVENT: [(Event.objects.exclude(pk__in=events), "name")],
    }
    return uses.get(kind, [])
