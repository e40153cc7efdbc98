"""An erasure's preview. An admin sees each mention of the person, and may spare it.

A preview stores only where the mentions are, so it is not itself one more copy of the name.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from elefrac_admin.audit.models import AuditEntry
from elefrac_admin.names import tidy_name
from elefrac_admin.previews import TooLongToWait
from matchmaking.core.redaction import Words
from matchmaking.erasure.columns import FREE_TEXT, MATCH_IDS, Column
from matchmaking.erasure.identity import Identity, accounts_and_stand_ins
from matchmaking.erasure.labels import STAND_INS, Doubt, Label, LabelMention, find_labels, labels_in
from matchmaking.erasure.match_ids import in_match_ids
from matchmaking.erasure.texts import Mention, Text, mentions_in, pieces_of, texts
from matchmaking.models import Note, ReceivedResult
from ratings.models import Correction, Match
from ratings.modes.erased_labels import label_tombstone_of

# As many as can be searched while someone waits.
MOST_RESULTS_IF_QUICK = 5000
CONTEXT = 60
DOUBTS = {
    Doubt.NONE: "",
    Doubt.NAMESAKE: "another player has this name too",
    Doubt.USED_BY_OTHERS: "also used where they did not play",
    Doubt.SETTING: "everyone sees it on the site's pages",
    Doubt.LOGIN: "its owner would have to log in under a new name",
}


class ShownMention(NamedTuple):
    """One with a `doubt` starts unticked."""

    key: str
    place: str
    before: str
    word: str
    after: str
    doubt: str


def find_mentions(erasure: Correction, *, may_take_long: bool) -> list[str]:
    for model in (ReceivedResult, Match):
        if not may_take_long and model.objects.all()[MOST_RESULTS_IF_QUICK:].exists():
            raise TooLongToWait
    identity = Identity.of(erasure)
    labels = find_labels(identity)
    words = words_outside(labels, identity)
    found = [mention for mentions in in_match_ids(identity).values() for mention in mentions]
    for text in texts(identity, identity.sieve):
        if not text.is_theirs:
            for piece, content in enumerate(pieces_of(text, identity.stand_ins)):
                found += mentions_in(text, piece, content, words)
    return [mention.key for mention in found] + [label.mention.key for label in labels]


def words_outside(labels: Sequence[Label], identity: Identity) -> Words:
    """Where free text quotes a label, it follows the answer for that label."""
    return identity.words.outside(spelling for label in labels for spelling in label.spellings)


def mentions_for_page(erasure: Correction, keys: list[str]) -> list[ShownMention]:
    """It searches nothing, so that the page is quick however large the site is."""
    _, stand_ins = accounts_and_stand_ins(erasure)
    shown = (_label_shown(key) if key.startswith("label:") else _shown(key, stand_ins) for key in keys)
    return list(filter(None, shown))


def _shown(key: str, stand_ins: dict[str, str]) -> ShownMention | None:
    mention = Mention.from_key(key)
    name = f"{mention.model}.{mention.field}"
    column = next((column for column in (*FREE_TEXT, *MATCH_IDS) if column.name == name), None)
    if column is None or (row := column.model._base_manager.filter(pk=mention.row).first()) is None:
        return None
    pieces = pieces_of(Text(column, row.pk, getattr(row, column.field)), stand_ins)
    parts = _around("".join(pieces[mention.piece : mention.piece + 1]), mention.start, mention.end)
    doubt = Doubt.NAMESAKE if mention.is_shared else Doubt.NONE
    return ShownMention(key, _place(column, row), *parts, DOUBTS[doubt])


def _label_shown(key: str) -> ShownMention | None:
    mention = LabelMention.from_key(key)
    column, kind = Column(mention.column), mention.kind
    for value in column.model._base_manager.filter(pk=mention.row).values_list(column.field, flat=True):
        for _, spelling in [(kind, value)] if column == STAND_INS else labels_in(column.name, value):
            if label_tombstone_of(kind, spelling) == mention.tombstone:
                place = f"{kind.capitalize()}, wherever it is named"
                parts = _around(tidy_name(spelling), mention.start, mention.end)
                return ShownMention(key, place, *parts, DOUBTS[mention.doubt])
    return None


def _around(text: str, start: int, end: int) -> tuple[str, str, str]:
    return text[max(0, start - CONTEXT) : start], text[start:end], text[end : end + CONTEXT]


def _place(column: Column, row: Any) -> str:
    if column in MATCH_IDS:
        return "The id of a match"
    if isinstance(row, Note):
        return f"A note on {row.case}"
    return "The audit log" if isinstance(row, AuditEntry) else str(row)
