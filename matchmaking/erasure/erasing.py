"""Carries an erasure out. Everything here runs under `ratings_lock`."""

import secrets
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from typing import Any

from django.db import transaction

from elefrac_admin.db.locks import is_held
from elefrac_admin.db.old_copies import drop_old_copies
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.models import Job
from elefrac_admin.sent_forms import forget_answers
from elefrac_admin.tablefile.uploads import discard_all_uploads
from matchmaking.core.redaction import Quotes, replaced
from matchmaking.erasure.answers import clean_answers, clean_discord
from matchmaking.erasure.columns import REPORTS
from matchmaking.erasure.identity import Identity
from matchmaking.erasure.labels import Doubt, Label, find_labels
from matchmaking.erasure.match_ids import in_match_ids, new_match_id, rename_match
from matchmaking.erasure.mentions import words_outside
from matchmaking.erasure.relabelling import choose_stand_ins, replace_labels
from matchmaking.erasure.sieve import store
from matchmaking.erasure.texts import Mention, Text, mentions_in, rewritten, texts
from matchmaking.models import Analysis
from ratings.core.labels import LabelKind, with_labels
from ratings.core.reports import MatchReport
from ratings.ledger.generations import REBUILD_LOCK
from ratings.models import Correction, Generation, PastDiscordId, PlayerName
from ratings.modes.erased_labels import StandIns
from ratings.players.identities import tombstone_of, with_numbered_parties, without_identities

READ_BY_REPLAYS = {LabelKind.MAP, LabelKind.MODE, LabelKind.CLASS}


def erase_identity(erasure: Correction, spared: Collection[str] | None) -> None:
    """With no list of `spared` mentions, those are spared that start unticked."""
    unfinished = Job.objects.filter(
        status__in=[Job.Status.QUEUED, Job.Status.RUNNING], kind__startswith="import"
    )
    if job := unfinished.first():
        raise Refusal(f"{job} could bring the name back. Erase when it has finished.")

    identity = Identity.of(erasure)
    labels = find_labels(identity)
    erased = [
        label for label in labels if _is_ticked(label.mention.key, label.mention.doubt != Doubt.NONE, spared)
    ]
    if any(label.kind in READ_BY_REPLAYS for label in erased):
        _require_no_replay()
    match_ids = rename_matches(in_match_ids(identity), spared)
    Rewriting(identity, labels, choose_stand_ins(erased, identity.words, {}), match_ids, spared).carry_out()
    forget_answers()
    transaction.on_commit(drop_old_copies, robust=True)


def rename_matches(found: Mapping[str, list[Mention]], spared: Collection[str] | None) -> dict[str, str]:
    """Returns the new id for each old one."""
    mark, renamed = f"erased-{secrets.token_hex(4)}", {}
    for old, mentions in sorted(found.items()):
        if spans := _spans_to_erase(mentions, spared):
            renamed[old] = new_match_id(old, spans, mark)
            rename_match(old, renamed[old])
    return renamed


class Rewriting:
    """Of the `labels` that were found, it replaces those whose tombstone has one of the `stand_ins`."""

    def __init__(
        self,
        identity: Identity,
        labels: Sequence[Label],
        stand_ins: Mapping[str, str],
        match_ids: Mapping[str, str],
        spared: Collection[str] | None,
    ) -> None:
        self._identity, self._match_ids, self._spared = identity, match_ids, spared
        self._stand_ins, self._words = StandIns(stand_ins), words_outside(labels, identity)
        self.erased_labels = [label for label in labels if label.mention.tombstone in stand_ins]
        present = {
            spelling: stand_ins[label.mention.tombstone]
            for label in self.erased_labels
            for spelling in label.spellings
        }
        # A label that is nothing but their name cannot be told from a mention, and those are asked about.
        self._quotes = Quotes(
            {
                spelling: stand_in
                for spelling, stand_in in present.items()
                if not identity.words.is_whole(spelling)
            },
            others=(spelling for label in labels for spelling in label.spellings),
        )
        # Reports keep a class's colour codes, which may come between any two letters.
        has_class = any(label.kind == LabelKind.CLASS for label in self.erased_labels)
        self._sieve = identity.sieve.widened([""] if has_class else [*present, *match_ids])

    def carry_out(self, already_cleaned: Callable[[Text], Any] | None = None) -> None:
        """`already_cleaned` gives a text's new value, if that is known."""
        for text in texts(self._identity, self._sieve):
            cleaned = (already_cleaned and already_cleaned(text)) or self._cleaned_text(text)
            if cleaned != text.value:
                store(text.column, text.row, cleaned)
        for column in REPORTS:
            for row in self._sieve.rows(column.model, [column.field]):
                if (stored := row[column.field]) and (cleaned := self._cleaned_report(stored)) != stored:
                    store(column, row["pk"], cleaned)
        clean_answers(self._identity, self._sieve, self._match_ids, self._stand_ins.relabel)
        clean_discord(self._identity, has_labels_erased=bool(self.erased_labels))
        replace_labels(self.erased_labels, self._stand_ins)
        if self.erased_labels:
            Analysis.objects.all().delete()
        _clean_accounts(self._identity)
        Generation.note_a_departure()
        discard_all_uploads()

    def _cleaned_text(self, text: Text) -> Any:
        clean = partial(self._cleaned_piece, text)
        return rewritten(text, self._identity.stand_ins, clean, self._match_ids, self._stand_ins.relabel)

    def _cleaned_piece(self, text: Text, piece: int, content: str) -> str:
        if text.is_theirs:
            return self._quotes.replaced(self._words.erase(content))
        spans = _spans_to_erase(mentions_in(text, piece, content, self._words), self._spared)
        return self._quotes.replaced(replaced(content, spans))

    def _cleaned_report(self, stored: dict[str, Any]) -> dict[str, Any]:
        report = MatchReport.from_json(stored)
        cleaned = with_labels(without_identities(report, self._identity.stand_ins), self._stand_ins.relabel)
        if any(self._identity.words.spans(line.party_id or "") for line in cleaned.lines):
            cleaned = with_numbered_parties(cleaned)
        cleaned = cleaned._replace(match_id=self._match_ids.get(report.match_id, report.match_id))
        return stored if cleaned == report else cleaned.to_json()


def _require_no_replay() -> None:
    """A replay that is under way would take the old label and the new for two, and store the old again."""
    running = Job.objects.filter(status=Job.Status.RUNNING).first()
    if running or is_held(REBUILD_LOCK):
        raise Refusal(f"{running or 'A recalculation'} is reading the matches. Erase when it has finished.")


def _is_ticked(key: str, is_doubtful: bool, spared: Collection[str] | None) -> bool:
    return not is_doubtful if spared is None else key not in spared


def _spans_to_erase(mentions: list[Mention], spared: Collection[str] | None) -> list[tuple[int, int]]:
    return [(m.start, m.end) for m in mentions if _is_ticked(m.key, m.is_shared, spared)]


def _clean_accounts(identity: Identity) -> None:
    PastDiscordId.objects.filter(player__in=identity.accounts).delete()
    PlayerName.with_hidden.filter(player__in=identity.accounts).delete()
    Correction.objects.filter(kind=Correction.Kind.ERASE, player__in=identity.accounts).update(changes={})
    for account in identity.accounts:
        if not account.tombstone:
            account.tombstone = tombstone_of(account.external_id)
            account.external_id, account.folded_id = identity.stand_ins[account.external_id], ""
            account.name, account.discord_id, account.staff_account = f"Erased player {account.pk}", "", None
            account.name_is_chosen = False
            account.save()
