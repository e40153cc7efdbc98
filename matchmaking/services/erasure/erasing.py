"""Carries an erasure out. Everything here runs under `ratings_lock`."""

import secrets
from collections.abc import Collection
from functools import partial
from itertools import chain, count
from typing import Any

from django.db import transaction

from elefrac_admin.db.fields import MAX_TEXT_LENGTH
from elefrac_admin.db.old_copies import drop_old_copies
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.models import Job
from elefrac_admin.tablefile.uploads import discard_all_uploads
from elefrac_admin.web.once import forget_answers
from matchmaking.core.redaction import replaced
from matchmaking.models import Lobby, MatchSource, ReceivedResult
from matchmaking.services.erasure.identity import Identity
from matchmaking.services.erasure.mentions import (
    MATCH_IDS,
    Mention,
    Text,
    in_match_ids,
    mentions_in,
    rewritten,
    texts,
)
from ratings.core.event_reports import name_key
from ratings.core.reports import MatchReport
from ratings.models import Correction, ErasedMatchId, Event, Match, PastDiscordId, PlayerName
from ratings.services.players.identities import match_tombstone_of, tombstone_of, without_identities


def erase_identity(erasure: Correction, spared: Collection[str] | None) -> None:
    """With no list of `spared` mentions, those are spared that could be about a namesake."""
    unfinished = Job.objects.filter(
        status__in=[Job.Status.QUEUED, Job.Status.RUNNING], kind__startswith="import"
    )
    if job := unfinished.first():
        raise Refusal(f"{job} could bring the name back. Erase when it has finished.")

    identity = Identity(erasure)
    match_ids = _rename_matches(identity, spared)
    for text in texts(erasure, identity):
        clean = partial(_clean, text, identity, spared)
        cleaned = rewritten(text.field, text.value, identity, clean, match_ids)
        if cleaned != text.value:
            beside = {"key": name_key(cleaned)} if text.model is Event else {}
            text.model._base_manager.filter(pk=text.row).update(**{text.field: cleaned}, **beside)
    _clean_scoreboards(identity, match_ids)
    _clean_accounts(identity)
    discard_all_uploads()
    forget_answers()
    transaction.on_commit(drop_old_copies, robust=True)


def _spans_to_erase(mentions: list[Mention], spared: Collection[str] | None) -> list[tuple[int, int]]:
    return [(m.start, m.end) for m in mentions if not (m.is_shared if spared is None else m.key in spared)]


def _clean(text: Text, identity: Identity, spared: Collection[str] | None, piece: int, content: str) -> str:
    if text.is_theirs:
        return identity.words.erase(content)
    return replaced(content, _spans_to_erase(mentions_in(text, piece, content, identity), spared))


def _rename_matches(identity: Identity, spared: Collection[str] | None) -> dict[str, str]:
    """Returns the new id for each old one, whose hash is kept so that a retry is still known."""
    mark, renamed = f"erased-{secrets.token_hex(4)}", {}
    for old, mentions in sorted(in_match_ids(identity).items()):
        if spans := _spans_to_erase(mentions, spared):
            stem = _in_the_same_order(old, replaced(old, spans, mark), mark)[: MAX_TEXT_LENGTH - 10]
            new = next(id_ for id_ in chain([stem], (f"{stem}~{n}" for n in count(2))) if _is_free(id_))
            for model, fields in (MATCH_IDS | {ErasedMatchId: ["match_id"]}).items():
                for field in fields:
                    model._base_manager.filter(**{field: old}).update(**{field: new})
            ErasedMatchId.objects.update_or_create(
                tombstone=match_tombstone_of(old), defaults={"match_id": new}
            )
            renamed[old] = new
    return renamed


def _in_the_same_order(old: str, wanted: str, mark: str) -> str:
    """Matches of the same moment are rated in the order of their ids, and no rating may move."""
    moment = Match.objects.filter(external_id=old).values("played_at")
    others = Match.objects.filter(played_at__in=moment).exclude(external_id=old)
    ids = list(others.values_list("external_id", flat=True))
    if all((other < old) == (other < wanted) for other in ids):
        return wanted
    # Nearly every other character sorts after this one.
    return f"{max((other for other in ids if other < old), default='')}!{mark}"


def _is_free(match_id: str) -> bool:
    taken = (Match.with_hidden.filter(external_id=match_id), Lobby.objects.filter(external_id=match_id))
    return not any(rows.exists() for rows in (*taken, ReceivedResult.objects.filter(claimed_id=match_id)))


def _clean_scoreboards(identity: Identity, match_ids: dict[str, str]) -> None:
    def cleaned(stored: dict[str, Any] | None) -> dict[str, Any] | None:
        if stored is None:
            return None
        report = MatchReport.from_json(stored)
        hidden = without_identities(report, identity.stand_ins)
        hidden = hidden._replace(match_id=match_ids.get(report.match_id, report.match_id))
        return stored if hidden == report else hidden.to_json()

    for results in (ReceivedResult.with_hidden, MatchSource.objects):
        for key, record in list(results.values_list("pk", "record")):
            results.filter(pk=key).update(record=cleaned(record)) if record else None


def _clean_accounts(identity: Identity) -> None:
    PastDiscordId.objects.filter(player__in=identity.accounts).delete()
    PlayerName.with_hidden.filter(player__in=identity.accounts).delete()
    Correction.objects.filter(kind=Correction.Kind.ERASE, player__in=identity.accounts).update(changes={})
    for account in identity.accounts:
        if not account.tombstone:
            account.tombstone = tombstone_of(account.external_id)
            account.external_id, account.folded_id = identity.stand_ins[account.external_id], ""
            account.name, account.discord_id, account.staff_account = f"Erased player {account.pk}", "", None
            account.save()
