"""A restore must not bring back anyone whom the site has erased since the backup.

The site knows them only by tombstones, so they are found in the backup by hashing what it holds. What the
site still has was spared. Where the site has no say, each mention gets its default.
"""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from django.apps import apps
from django.db.models import Model

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.db.swapping import as_default_database
from elefrac_admin.wording import counted, named_in_notes
from matchmaking.core.redaction import ids_in
from matchmaking.erasure.erasing import Rewriting, rename_matches
from matchmaking.erasure.identity import Identity
from matchmaking.erasure.labels import Doubt, Label, find_labels
from matchmaking.erasure.match_ids import in_match_ids, rename_match, stored_match_ids
from matchmaking.erasure.relabelling import choose_stand_ins
from matchmaking.erasure.sieve import RowKeys, Sieve, text_fields
from matchmaking.erasure.texts import Text
from matchmaking.models import ReceivedResult
from ratings.ledger.changes import Touched, mark_stale
from ratings.ledger.generations import ratings_lock
from ratings.ledger.updating import rate_waiting_changes_in_place
from ratings.models import Correction, ErasedLabel, ErasedMatchId, Player
from ratings.players.accounts import ensure_players
from ratings.players.identities import match_tombstone_of, tombstone_of

# Only an erasure alters the free text of these. With the key, this field tells that two rows are one.
MADE_AT = {
    "matchmaking.Note": "at",
    "matchmaking.LobbyChange": "made_at",
    "matchmaking.Ban": "at",
    "matchmaking.ReceivedResult": "received_at",
    "ratings.Correction": "proposed_at",
    "audit.AuditEntry": "at",
    "jobs.Job": "created_at",
}


def carry_erasures_into(backup: str) -> list[str]:
    """Erases in the database `backup` what this site has erased, and says what the operator should know."""
    with as_default_database(backup) as site, ratings_lock():
        since = _ErasedSince(site)
        return since.erase_again() if since.erasures or since.people else []


class _ErasedSince:
    """What the database `site` has erased, and the default database has not."""

    def __init__(self, site: str) -> None:
        self._site = site
        on_site = Correction.objects.using(site).in_force(Correction.Kind.ERASE).select_related("player")
        in_backup = set(
            Correction.objects.in_force(Correction.Kind.ERASE).values_list("applied_at", flat=True)
        )
        self.erasures = [erasure for erasure in on_site if erasure.applied_at not in in_backup]
        # If the backup has an erasure of its own, the site's texts could bring that person back.
        self._site_knows_better = in_backup <= {erasure.applied_at for erasure in on_site}
        # Each of these three has the stand-in for a tombstone.
        self.people = self._only_on_site(Player, "external_id")
        self._matches = self._only_on_site(ErasedMatchId, "match_id")
        self._labels = self._only_on_site(ErasedLabel, "stand_in")

    def erase_again(self) -> list[str]:
        identity = self._identity()
        labels, in_ids = find_labels(identity, self._labels), in_match_ids(identity)
        with as_default_database(self._site):
            spared_labels = {mark for label in find_labels(identity) for mark in label.tombstones}
            spared_ids = set(in_match_ids(identity))

        match_ids = self._rename_known_matches()
        unknown_ids = in_ids.keys() - match_ids.keys() - spared_ids
        match_ids |= rename_matches({match_id: in_ids[match_id] for match_id in unknown_ids}, None)
        ticked = [label for label in labels if _is_ticked(label, spared_labels)]
        rewriting = Rewriting(
            identity, labels, choose_stand_ins(ticked, identity.words, self._labels), match_ids, None
        )
        rewriting.carry_out(self._text_on_site if self._site_knows_better else None)

        self._carry_tombstones()
        self._record_erasures()
        return self._notes(identity.accounts, len(match_ids), len(rewriting.erased_labels))

    def _notes(self, accounts: Sequence[Player], match_ids: int, labels: int) -> list[str]:
        notes = [
            f"{counted(len(self.erasures), 'erasure')} since the backup took effect again, in "
            f"{counted(match_ids, 'match id')}, {counted(labels, 'label')} and free text.",
            *named_in_notes({"These accounts were erased again": list(map(str, accounts))}),
        ]
        if absent := len(self.people) - len(accounts):
            notes.append(f"Erased accounts that the backup lacks, and that stay erased: {absent:,}.")
        return [*notes, "What an admin spared is still spared. The backup's uploads were not restored."]

    def _only_on_site(self, model: type[Model], stand_in: str) -> dict[str, str]:
        rows = model._base_manager.exclude(tombstone="")
        in_backup = set(rows.values_list("tombstone", flat=True))
        on_site = rows.using(self._site).values_list("tombstone", stand_in)
        return {tombstone: present for tombstone, present in on_site if tombstone not in in_backup}

    def _identity(self) -> Identity:
        """One identity covers all of them, so that the backup is searched once."""
        changed = self._rows_changed_on_site()
        ids = {*Player.with_hidden.values_list("external_id", flat=True), *_ids_in_results(changed)}
        stand_ins = {id_: self.people[mark] for id_ in ids if (mark := tombstone_of(id_)) in self.people}
        accounts = list(Player.with_hidden.filter(external_id__among=stand_ins).order_by("pk"))
        # A proposal that was still waiting has the words that were typed into it.
        proposed_at = [erasure.proposed_at for erasure in self.erasures]
        proposals = Correction.objects.filter(kind=Correction.Kind.ERASE, proposed_at__in=proposed_at)
        return Identity(accounts, stand_ins, list(proposals), changed)

    def _rows_changed_on_site(self) -> RowKeys:
        """They may have held a nickname that an admin typed, which nothing else can find."""
        marked, changed = Sieve(["erased"]), {}
        for model in map(apps.get_model, MADE_AT):
            rows = marked.holding(model._base_manager.using(self._site), text_fields(model))
            changed[model] = list(rows.values_list("pk", flat=True))
        return changed

    def _text_on_site(self, text: Text) -> Any:
        model = text.column.model
        if text.column.path or not (made_at := MADE_AT.get(model._meta.label)):
            return None
        row = model._base_manager.filter(pk=text.row)
        same = row.using(self._site).filter(**row.values(made_at).get())
        return same.values_list(text.column.field, flat=True).first()

    def _rename_known_matches(self) -> dict[str, str]:
        marks = ((old, match_tombstone_of(old)) for old in stored_match_ids()) if self._matches else ()
        renamed = {old: self._matches[mark] for old, mark in marks if mark in self._matches}
        for old, new in renamed.items():
            rename_match(old, new)
        return renamed

    def _carry_tombstones(self) -> None:
        for model in (ErasedMatchId, ErasedLabel):
            rows: Any = model.objects.using(self._site).values()
            copies: Any = [model(**row | {"id": None}) for row in rows]
            model.objects.bulk_create(copies, ignore_conflicts=True)
        # This also brings out an account that an undone import hid, since no file would find it there.
        touched = Touched()
        keys = ensure_players(list(self.people.values()), touched)
        for tombstone, stand_in in self.people.items():
            key = keys[stand_in]
            Player.objects.filter(pk=key).update(tombstone=tombstone, name=f"Erased player {key}")
        if touched.players:
            mark_stale(touched)
            rate_waiting_changes_in_place()

    def _record_erasures(self) -> None:
        """They keep their times, so that the next restore can tell again which are new to a backup."""
        for erasure in self.erasures:
            account = Player.with_hidden.filter(tombstone=erasure.player and erasure.player.tombstone).first()
            applied = {"state": erasure.state, "applied_at": erasure.applied_at, "reason": erasure.reason}
            carried, _ = Correction.objects.update_or_create(
                kind=erasure.kind,
                proposed_at=erasure.proposed_at,
                defaults=applied | {"player": account, "changes": {}, "preview": None},
            )
            audit(Actor.automatic(), "Kept an erasure through a restore", carried)


def _is_ticked(label: Label, spared: set[str]) -> bool:
    return label.mention.doubt == Doubt.NONE and label.tombstones.isdisjoint(spared)


def _ids_in_results(changed: RowKeys) -> Iterator[str]:
    """Someone who had no account yet may be in a held result, or have looked on."""
    unfiled = ReceivedResult.with_hidden.filter(filed_under="").values_list("pk", flat=True)
    chosen = Sieve([], {ReceivedResult: [*unfiled, *changed[ReceivedResult]]})
    for row in chosen.rows(ReceivedResult, ["record", "body"]):
        yield from ids_in([row["record"], json.loads(row["body"] or "{}", strict=False)])
