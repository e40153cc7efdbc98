"""Reads and rewrites free text."""

from collections.abc import Callable, Iterator, Mapping
from itertools import count
from typing import Any, NamedTuple

from more_itertools import map_reduce

from elefrac_admin.audit.models import AuditEntry
from matchmaking.core.redaction import Redactor, Words
from matchmaking.erasure.columns import BODY, FREE_TEXT, Column
from matchmaking.erasure.identity import Identity
from matchmaking.erasure.sieve import Sieve
from matchmaking.models import ReceivedResult
from matchmaking.results.erased_names import as_sent
from ratings.core.labels import Relabel, same_label
from ratings.models import Correction


class Text(NamedTuple):
    """A field that may hold free text. If it `is_theirs`, its mentions go without asking."""

    column: Column
    row: int
    value: Any
    is_theirs: bool = False


class Mention(NamedTuple):
    """Characters `start` to `end` of the `piece`-th text in a row's field."""

    model: str
    row: int
    field: str
    piece: int
    start: int
    end: int
    # Another player goes by the same word, so it is spared unless the admin says otherwise.
    is_shared: bool

    @property
    def key(self) -> str:
        return ":".join(map(str, self))

    @classmethod
    def from_key(cls, key: str) -> "Mention":
        model, row, field, piece, start, end, is_shared = key.split(":")
        return cls(model, int(row), field, int(piece), int(start), int(end), is_shared == "True")


def texts(identity: Identity, sieve: Sieve) -> Iterator[Text]:
    erasures = [erasure.pk for erasure in identity.erasures if erasure.pk]
    entries = AuditEntry.objects.filter(subject_type="ratings.correction", subject_id__in=erasures)
    own = {Correction: erasures, AuditEntry: list(entries.values_list("pk", flat=True))}
    for model, columns in map_reduce(FREE_TEXT, lambda column: column.model).items():
        beside = ["record"] if model is ReceivedResult else []
        for row in sieve.rows(model, [*(column.field for column in columns), *beside]):
            is_theirs = identity.played_in(row["record"]) if beside else row["pk"] in own.get(model, ())
            for column in columns:
                if row[column.field]:
                    yield Text(column, row["pk"], row[column.field], is_theirs)


def mentions_in(text: Text, piece: int, content: str, words: Words) -> list[Mention]:
    where = text.column.model._meta.label, text.row, text.column.field, piece
    return [
        Mention(*where, start, end, words.is_shared(content[start:end]))
        for start, end in words.spans(content)
    ]


def rewritten(
    text: Text,
    stand_ins: Mapping[str, str],
    clean: Callable[[int, str], str],
    match_ids: Mapping[str, str],
    relabel: Relabel,
) -> Any:
    """`clean` gets each piece of free text in the field, with its number."""
    numbers = count()

    def clean_next(content: str) -> str:
        return clean(next(numbers), content)

    def walk(part: Any, name: str = "") -> Any:
        if isinstance(part, dict):  # its keys are the product's own
            return {key: walk(inner, key) for key, inner in part.items()}
        if isinstance(part, list):
            return [walk(inner) for inner in part]
        if name == "match_id" and part in match_ids:
            clean_next(part)
            return match_ids[part]
        return clean_next(part) if isinstance(part, str) else part

    if text.column == BODY:
        return Redactor(stand_ins, clean_next, match_ids, as_sent(relabel)).json_text(text.value)
    return text.column.changed(text.value, walk)


def pieces_of(text: Text, stand_ins: Mapping[str, str]) -> list[str]:
    pieces = []

    def note(number: int, content: str) -> str:
        pieces.append(content)
        return content

    rewritten(text, stand_ins, note, {}, same_label)
    return pieces
