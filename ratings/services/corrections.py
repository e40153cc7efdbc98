"""The life of a correction: proposed with a preview, applied, and undone."""

from copy import copy
from typing import Any

from django.db import transaction
from django.utils import timezone

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.queue import start_job
from elefrac_admin.jobs.reporting import Progress
from ratings.models import Correction
from ratings.services.catching_up import settle
from ratings.services.corrected_facts import enact
from ratings.services.correction_checks import check
from ratings.services.correction_preview import Effect, TooLongToWait, effect_of
from ratings.services.generations import ratings_lock
from ratings.services.rerating import Touched
from ratings.signals import erasing

Kind = Correction.Kind
State = Correction.State
PREVIEW_TRIES = 3


def preview(correction: Correction, progress: Progress | None = None) -> Effect:
    """Of applying it or, if it is in force, of undoing it. It need not be saved."""
    if correction.kind == Kind.ERASE and correction.player:
        check(correction)
        person = correction.player.person
        aliases = sorted(person.aliases.values_list("pk", flat=True))
        # No rating moves, so what has to stay as it was seen is whose identity goes.
        return effect_of(Touched, progress)._replace(digest=f"{person.pk} with {aliases}")
    return effect_of(lambda: _switch(copy(correction)), progress)


def propose(actor: Actor, correction: Correction, progress: Progress | None = None) -> Correction:
    if not correction.reason.strip():
        raise Refusal("A correction needs a reason.")
    correction.preview, correction.proposed_by = _preview_if_quick(correction, progress), actor.user
    with transaction.atomic():
        correction.save()
        audit(actor, f"Proposed: {correction.get_kind_display().lower()}", correction, correction.reason)
        _queue_missing_preview(correction)
    return correction


def refresh_preview(correction: Correction, progress: Progress | None = None) -> None:
    correction.preview = _preview_if_quick(correction, progress)
    Correction.objects.filter(pk=correction.pk, state=correction.state).update(preview=correction.preview)
    _queue_missing_preview(correction)


def preview_job(correction: Correction) -> Job | None:
    """The latest that was asked to work out its preview."""
    return (
        Job.objects.filter(kind="preview_correction", parameters__correction=correction.pk)
        .order_by("pk")
        .last()
    )


def apply(actor: Actor, correction: Correction, seen_digest: str | None) -> None:
    """Only if it still does what the preview with `seen_digest` showed. `None` accepts any effect."""
    _carry_out(actor, correction, State.PROPOSED, seen_digest, correction.reason)


def undo(actor: Actor, correction: Correction, seen_digest: str | None, reason: str) -> None:
    if correction.kind == Kind.ERASE:
        raise Refusal("An erasure cannot be undone.")
    if not reason.strip():
        raise Refusal("An undo needs a reason.")
    _carry_out(actor, correction, State.APPLIED, seen_digest, reason)


@transaction.atomic
def reject(actor: Actor, correction: Correction) -> None:
    proposed = Correction.objects.filter(pk=correction.pk, state=State.PROPOSED)
    if not proposed.update(state=State.REJECTED, preview=None):
        raise Refusal(f"{correction} is no longer a proposal.")
    audit(actor, "Rejected a correction", correction)


def _preview_if_quick(correction: Correction, progress: Progress | None) -> dict[str, Any] | None:
    try:
        return preview(correction, progress)._asdict()
    except TooLongToWait:
        return None


def _queue_missing_preview(correction: Correction) -> None:
    if correction.preview is None:
        start_job(
            "preview_correction", Actor.automatic(), {"correction": correction.pk}, reason=str(correction)
        )


def _carry_out(
    actor: Actor, correction: Correction, state: State, seen_digest: str | None, reason: str
) -> None:
    for _ in range(PREVIEW_TRIES):
        with ratings_lock():
            correction.refresh_from_db()
            if correction.state != state:
                raise Refusal(
                    f"{correction} is {correction.get_state_display().lower()} now, so nothing was done."
                )
            effect = Effect(**correction.preview) if correction.preview else None
            if effect and seen_digest not in (None, effect.digest):
                raise Refusal(
                    "History has changed since that preview, so nothing was done. Here is a fresh one."
                )
            if effect and effect.is_current():
                return _commit(actor, correction, reason)
        refresh_preview(correction)
        if correction.preview is None:
            raise Refusal(
                "History has changed since that preview, so nothing was done. A fresh one is on its way."
            )
    raise Refusal("Results are coming in too fast for a preview to stay current. Try again in a moment.")


def _commit(actor: Actor, correction: Correction, reason: str) -> None:
    applying = correction.state == State.PROPOSED
    correction.effect, correction.preview = correction.preview if applying else correction.effect, None
    touched = _switch(correction)
    audit(
        actor,
        f"{'Applied' if applying else 'Undid'}: {correction.get_kind_display().lower()}",
        correction,
        reason,
    )
    if correction.kind == Kind.ERASE:
        erasing.send(Correction, player=correction.player)
    settle(touched, "History was corrected")


def _switch(correction: Correction) -> Touched:
    if correction.state == State.APPLIED:
        correction.state = State.UNDONE
    else:
        check(correction)
        correction.state, correction.applied_at = State.APPLIED, timezone.now()
    correction.save()
    return enact(correction)
