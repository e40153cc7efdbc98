"""Erases who a player is, and keeps what they did, so that nobody's rating moves."""

import secrets
from collections.abc import Callable, Container
from typing import Any

from django.db import transaction
from django.db.models import Model

from elefrac_admin.audit.models import AuditEntry
from elefrac_admin.db.bulk import in_batches
from elefrac_admin.db.old_copies import drop_old_copies
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.models import Job
from elefrac_admin.tablefile.uploads import discard_all_uploads
from matchmaking.core.redaction import Redactor
from matchmaking.models import Note, ReceivedResult
from ratings.core.reports import MatchReport
from ratings.models import Correction, PastDiscordId, Player, PlayerName
from ratings.services.identities import tombstone_of, with_aliases, without_identities


def erase_identity(player: Player) -> None:
    """Covers every account that is merged with the player's. Runs under `ratings_lock`."""
    unfinished = Job.objects.filter(
        status__in=[Job.Status.QUEUED, Job.Status.RUNNING], kind__startswith="import"
    )
    if job := unfinished.first():
        raise Refusal(f"{job} could bring the name back. Erase when it has finished.")

    accounts = list(Player.objects.filter(with_aliases([player.person_key]), tombstone=""))
    past_names = PlayerName.objects.filter(player__in=accounts)
    names = {*past_names.values_list("name", flat=True), *(account.discord_id for account in accounts)} - {""}
    stand_ins = {account.external_id: f"erased-{secrets.token_hex(6)}" for account in accounts}
    names |= _names_in_results(stand_ins)
    past_discord_ids = PastDiscordId.objects.filter(player__in=accounts)
    names.update(past_discord_ids.values_list("discord_id", flat=True))
    past_discord_ids.delete()
    past_names.delete()
    for account in accounts:
        account.tombstone = tombstone_of(account.external_id)
        account.external_id = stand_ins[account.external_id]
        account.name, account.discord_id, account.staff_account = f"Erased player {account.pk}", "", None
        account.save()

    redactor = Redactor(stand_ins, names)

    def in_report(stored: dict[str, Any] | None) -> dict[str, Any] | None:
        if stored is None:
            return None
        report = MatchReport.from_json(stored)
        hidden = without_identities(report, stand_ins)
        return stored if hidden is report else hidden.to_json()

    _rewrite(
        ReceivedResult, body=redactor.json_text, record=in_report, displaced=in_report, flaws=redactor.value
    )
    _rewrite(Note, text=redactor.text)
    _rewrite(Correction, reason=redactor.text)
    _rewrite(AuditEntry, detail=redactor.text)
    _rewrite(Job, reason=redactor.text, error=redactor.text, report=redactor.value, parameters=redactor.value)
    discard_all_uploads()
    transaction.on_commit(drop_old_copies, robust=True)


def _names_in_results(player_ids: Container[str]) -> set[str]:
    """A held result's names reach no account."""
    lines = (
        line
        for record in ReceivedResult.objects.values_list("record", flat=True).iterator()
        for line in record["lines"]
    )
    return {line["player_name"] for line in lines if line["player_id"] in player_ids and line["player_name"]}


def _rewrite(model: type[Model], **cleaners: Callable[[Any], Any]) -> None:
    rows = model._default_manager
    for batch in in_batches(list(rows.values_list("pk", flat=True))):
        for stored in list(rows.filter(pk__in=batch).values("pk", *cleaners)):
            cleaned = {name: clean(stored[name]) for name, clean in cleaners.items()}
            if changed := {name: value for name, value in cleaned.items() if value != stored[name]}:
                rows.filter(pk=stored["pk"]).update(**changed)
