"""Keeps what was erased out of the results and files that arrive afterwards."""

import json
from typing import NamedTuple

from elefrac_admin.names import storable
from elefrac_admin.tablefile.values import folded
from matchmaking.core.redaction import Quotes, Redactor, Words
from ratings.core.labels import LabelKind, Relabel, with_labels
from ratings.core.records import MODE_SPELLINGS
from ratings.core.reports import MatchReport
from ratings.modes.erased_labels import ErasedModeKeys, StandIns
from ratings.players.identities import renamed_matches, stand_ins_for, without_identities


class SentResult(NamedTuple):
    """Everything that is stored of a result and can hold people's words."""

    report: MatchReport
    body: str
    flaws: list[str]
    warnings: list[str]


def without_erased(sent: SentResult, mentioned: set[str]) -> SentResult:
    """`mentioned` holds every player id in the body, those in the parts that were dropped too."""
    report, labels = sent.report, StandIns.stored()
    stand_ins, renamed = stand_ins_for([report], mentioned), renamed_matches([report.match_id])
    if not (stand_ins or renamed or labels):
        return sent

    # Each label in the body has either been erased, or must stay whole though it holds an erased name.
    present: dict[str, str] = {}

    def note(kind: LabelKind, label: str) -> str:
        if present.get(label, label) == label:
            present[label] = labels.relabel(kind, label)
        return label

    Redactor(stand_ins, str, relabel=as_sent(note)).json_text(sent.body)
    quotes = Quotes({label: stand_in for label, stand_in in present.items() if label != stand_in}, present)
    named = [line for line in report.humans if line.player_name]
    names = [str(line.player_name) for line in named if line.player_id in stand_ins]
    others = [str(line.player_name) for line in named if line.player_id not in stand_ins]
    words = Words([*stand_ins, *names], others).outside(present)
    redactor = Redactor(
        stand_ins, lambda text: quotes.replaced(words.erase(text)), renamed, as_sent(labels.relabel)
    )

    report = with_labels(without_identities(_in_its_first_mode(sent), stand_ins), labels.relabel)
    return SentResult(
        report._replace(match_id=renamed.get(report.match_id, report.match_id)),
        redactor.json_text(sent.body),
        redactor.value(sent.flaws),
        redactor.value(sent.warnings),
    )


def _in_its_first_mode(sent: SentResult) -> MatchReport:
    """An erased mode was read as its present key, but fingerprints hold the one that it had."""
    if sent.report.mode in MODE_SPELLINGS or not sent.body:
        return sent.report
    written = json.loads(sent.body, strict=False).get("mode")
    return sent.report._replace(mode=ErasedModeKeys().get(folded(written), sent.report.mode))


def as_sent(relabel: Relabel) -> Relabel:
    """A body holds a label as it was sent, and everything else holds it as it was read."""

    def relabel_sent(kind: LabelKind, sent: str) -> str:
        read = storable(sent.strip())
        present = relabel(kind, read)
        return sent if present == read else present

    return relabel_sent
