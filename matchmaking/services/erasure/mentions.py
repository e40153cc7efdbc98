"""Where free text mentions a person. An admin sees each mention, and may spare it.

A preview stores only where the mentions are, so it is not itself one more copy of the name.
"""

from collections.abc import Callable, Iterator
from itertools import count
from typing import Any, NamedTuple

from django.apps import apps
from django.db.models import Model, Q

from elefrac_admin.audit.models import AuditEntry
from elefrac_admin.db.bulk import in_batches
from elefrac_admin.jobs.models import Job
from matchmaking.core.redaction import Redactor
from matchmaking.models import Case, Lobby, LobbyChange, Note, Pickup, ReceivedResult, Wave
from matchmaking.services.corrections.preview import TooLongToWait
from matchmaking.services.erasure.identity import Identity
from ratings.models import Correction, Event, EventVersion, Match

FREE_TEXT: dict[type[Model], list[str]] = {
    Note: ["text"],
    LobbyChange: ["reason"],
    Correction: ["reason"],
    AuditEntry: ["detail"],
    Job: ["reason", "error", "report", "parameters"],
    ReceivedResult: ["body", "flaws", "warnings"],
    Event: ["name"],
    EventVersion: ["name"],
    Pickup: ["queue"],
}
MATCH_IDS: dict[type[Model], list[str]] = {
    Match: ["external_id", "freed_id"],
    Lobby: ["external_id"],
    Wave: ["external_id"],
    ReceivedResult: ["claimed_id", "filed_under"],
    Case: ["match_id"],
    Correction: ["match_id"],
}
# As many as can be searched while someone waits.
MOST_RESULTS_IF_QUICK = 5000
CONTEXT = 60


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


class ShownMention(NamedTuple):
    key: str
    place: str
    before: str
    word: str
    after: str
    is_shared: bool


class Text(NamedTuple):
    """A field that may hold free text. If it `is_theirs`, its mentions go without asking."""

    model: type[Model]
    row: int
    field: str
    value: Any
    is_theirs: bool


def find_mentions(erasure: Correction, *, may_take_long: bool) -> list[str]:
    for model in (ReceivedResult, Match):
        if not may_take_long and model.objects.all()[MOST_RESULTS_IF_QUICK:].exists():
            raise TooLongToWait
    identity = Identity(erasure)
    found = [mention for mentions in in_match_ids(identity).values() for mention in mentions]
    for text in texts(erasure, identity):
        if not text.is_theirs:
            for piece, content in enumerate(_pieces(text.field, text.value, identity)):
                found += mentions_in(text, piece, content, identity)
    return [mention.key for mention in found]


def mentions_for_page(erasure: Correction, keys: list[str]) -> list[ShownMention]:
    identity, shown = Identity(erasure), []
    for mention in map(Mention.from_key, keys):
        model = apps.get_model(mention.model)
        if row := model._base_manager.filter(pk=mention.row).first():
            pieces = _pieces(mention.field, getattr(row, mention.field), identity)
            text, start, end = "".join(pieces[mention.piece : mention.piece + 1]), mention.start, mention.end
            parts = text[max(0, start - CONTEXT) : start], text[start:end], text[end : end + CONTEXT]
            shown.append(ShownMention(mention.key, _place(row, mention.field), *parts, mention.is_shared))
    return shown


def texts(erasure: Correction, identity: Identity) -> Iterator[Text]:
    """No cursor stays open, so the caller may write."""
    own_entries = AuditEntry.objects.filter(Q(subject_type="ratings.correction", subject_id=erasure.pk or 0))
    own = {(Correction, erasure.pk), *((AuditEntry, key) for key in own_entries.values_list("pk", flat=True))}
    for model, fields in FREE_TEXT.items():
        rows, beside = model._base_manager.order_by("pk"), ["record"] if model is ReceivedResult else []
        for batch in in_batches(list(rows.values_list("pk", flat=True))):
            for row in list(rows.filter(pk__in=batch).values("pk", *fields, *beside)):
                is_theirs = (model, row["pk"]) in own or (bool(beside) and identity.played_in(row["record"]))
                for field in fields:
                    if row[field]:
                        yield Text(model, row["pk"], field, row[field], is_theirs)


def in_match_ids(identity: Identity) -> dict[str, list[Mention]]:
    """Each id is in several tables, and is listed by the first."""
    found: dict[str, list[Mention]] = {}
    for model, fields in MATCH_IDS.items():
        for field in fields:
            for key, match_id in model._base_manager.order_by("pk").values_list("pk", field).iterator():
                if match_id in found:
                    continue
                text = Text(model, key, field, match_id, is_theirs=False)
                if mentions := mentions_in(text, 0, match_id, identity):
                    found[match_id] = mentions
    return found


def mentions_in(text: Text, piece: int, content: str, identity: Identity) -> list[Mention]:
    where = text.model._meta.label, text.row, text.field, piece
    return [
        Mention(*where, start, end, identity.words.is_shared(content[start:end]))
        for start, end in identity.words.spans(content)
    ]


def rewritten(
    field: str, value: Any, identity: Identity, clean: Callable[[int, str], str], match_ids: dict[str, str]
) -> Any:
    """`clean` gets each piece of free text in a field's value, with its number."""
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

    if field == "body":
        return Redactor(identity.stand_ins, clean_next, match_ids).json_text(value)
    return walk(value)


def _pieces(field: str, value: Any, identity: Identity) -> list[str]:
    pieces = []

    def note(number: int, content: str) -> str:
        pieces.append(content)
        return content

    rewritten(field, value, identity, note, {})
    return pieces


def _place(row: Any, field: str) -> str:
    if field in MATCH_IDS.get(type(row), []):
        return "The id of a match"
    if isinstance(row, Note):
        return f"A note on {row.case}"
    if isinstance(row, Event | EventVersion):
        return "The name of an event"
    return "The audit log" if isinstance(row, AuditEntry) else str(row)
