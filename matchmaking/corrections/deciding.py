"""The life of a correction: proposed with a preview, applied, and undone."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from copy import copy

from django.db import transaction
from django.utils import timezone

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.errors import Conflict, Refusal
from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.queue import start_job
from elefrac_admin.jobs.reporting import Progress, unobserved
from elefrac_admin.previews import StalePreview, TooLongToWait, basis_of, require_basis
from matchmaking.corrections.changed_amounts import why_amounts_moved
from matchmaking.corrections.kinds import KINDS, kind_of
from matchmaking.corrections.preview import Basis, Effect, Enacted, effect_of
from matchmaking.models import Case, ReceivedResult
from matchmaking.results.own_entries import require_own_entry
from ratings.ledger.changes import Touched
from ratings.ledger.generations import ratings_lock
from ratings.ledger.updating import rate_if_quick
from ratings.matches.staging import require_no_import
from ratings.matches.voids import refresh_voids
from ratings.models import Correction, Generation, Match

State = Correction.State
# It stores the rows that belong to a new correction, once that has a key.
Attach = Callable[[Correction], None]

MOVES: dict[str, set[State]] = {
    State.PROPOSED: {State.APPLIED, State.REJECTED},
    State.APPLIED: {State.UNDONE},
    State.UNDONE: set(),
    State.REJECTED: set(),
}


def preview(correction: Correction, progress: Progress | None = None, attach: Attach | None = None) -> Effect:
    """Works out the effect of applying it or, if it is in force, of undoing it. It need not be saved."""
    mentions = kind_of(correction).preview_mentions(may_take_long=progress is not None)
    return effect_of(lambda: _switch(copy(correction), mentions, attach), progress)._replace(
        mentions=mentions
    )


def propose(actor: Actor, correction: Correction, case: Case | None = None) -> Correction:
    _require_reason(correction.reason, "A correction")
    with suppress(TooLongToWait):
        correction.preview = preview(correction)._asdict()
    with transaction.atomic():
        _enter(actor, correction)
        _queue_missing_preview(correction)
        if case:
            case.corrections.add(correction)
    return correction


def propose_rework(actor: Actor, match_id: str) -> Correction:
    """Two people who ask for it are led to one proposal."""
    rework = {"kind": Correction.Kind.REWORK, "match_id": match_id}
    proposed = Correction.objects.filter(state=State.PROPOSED, **rework).first()
    return proposed or propose(actor, Correction(reason="It is not stored as its sources say.", **rework))


def propose_and_apply(
    actor: Actor, correction: Correction, progress: Progress, attach: Attach | None = None
) -> Effect:
    """A command does both in one step. If it is refused, no proposal is left behind."""
    _require_reason(correction.reason, "A correction")
    effect = preview(correction, progress, attach)
    correction.preview = effect._asdict()
    with ratings_lock():
        _enter(actor, correction)
        if attach:
            attach(correction)
        _commit(actor, correction, None, correction.reason, None)
    return effect


def take_back(actor: Actor, result: ReceivedResult) -> None:
    """Whoever has just entered a result needs no admin to withdraw it."""
    require_own_entry(result, actor.user)
    correction = Correction(
        kind=Correction.Kind.TAKE_BACK,
        match_id=result.filed_under,
        changes={"result": result.pk},
        reason="It was entered by mistake.",
    )
    propose_and_apply(actor, correction, unobserved)


def refresh_preview(correction: Correction, progress: Progress | None = None) -> None:
    correction.preview = None
    with suppress(TooLongToWait):
        correction.preview = preview(correction, progress)._asdict()
    Correction.objects.filter(pk=correction.pk, state=correction.state).update(preview=correction.preview)
    _queue_missing_preview(correction)


def preview_job(correction: Correction) -> Job | None:
    """The latest that was asked to work out its preview."""
    jobs = Job.objects.filter(kind="preview_correction", parameters__correction=correction.pk)
    return jobs.order_by("pk").last()


def apply(
    actor: Actor,
    correction: Correction,
    digest: str | None,
    spared: Collection[str] | None = None,
    seen: Mapping[str, float] | None = None,
) -> str:
    """`digest` and the `seen` amounts are the preview's. An erasure leaves the `spared` mentions as they are.

    Returns why the amounts are not those of the preview, if they are not.
    """
    return _carry_out(actor, correction, State.APPLIED, digest, correction.reason, spared, seen)


def undo(
    actor: Actor,
    correction: Correction,
    digest: str | None,
    reason: str,
    seen: Mapping[str, float] | None = None,
) -> str:
    kind_of(correction).require_undoable()
    _require_reason(reason, "An undo")
    return _carry_out(actor, correction, State.UNDONE, digest, reason, None, seen)


def reject(actor: Actor, correction: Correction) -> None:
    with ratings_lock():
        _require_move(correction, State.REJECTED)
        correction.state, correction.preview = State.REJECTED, None
        correction.changes.pop("words", None)  # an erasure's, which name a person
        correction.save()
        audit(actor, "Rejected a correction", correction)


def ask_for_undo(actor: Actor, correction: Correction, reason: str) -> None:
    """The request then waits for an admin, as a proposal does."""
    _require_reason(reason, "An undo")
    with ratings_lock():
        _require_move(correction, State.UNDONE)
        kind_of(correction).require_undoable()
        Correction.objects.filter(pk=correction.pk).update(undo_is_asked=True)
        audit(actor, "Asked for an undo", correction, reason)


@transaction.atomic
def decline_undo(actor: Actor, correction: Correction) -> None:
    if Correction.objects.filter(pk=correction.pk, undo_is_asked=True).update(
        undo_is_asked=False, preview=None
    ):
        audit(actor, "Declined an undo", correction)


def _require_reason(reason: str, what: str) -> None:
    if not reason.strip():
        raise Refusal(f"{what} needs a reason.")


def _require_move(correction: Correction, state: State) -> None:
    correction.refresh_from_db()
    if state not in MOVES[correction.state]:
        raise Conflict(f"{correction} is {correction.get_state_display().lower()} now, so nothing was done.")


def _enter(actor: Actor, correction: Correction) -> None:
    correction.proposed_by = actor.user
    correction.save()
    audit(actor, f"Proposed: {correction.get_kind_display().lower()}", correction, correction.reason)


def _queue_missing_preview(correction: Correction) -> None:
    if correction.preview is None:
        parameters = {"correction": correction.pk}
        start_job("preview_correction", Actor.automatic(), parameters, reason=str(correction))


def _carry_out(
    actor: Actor,
    correction: Correction,
    state: State,
    digest: str | None,
    reason: str,
    spared: Collection[str] | None,
    seen: Mapping[str, float] | None,
) -> str:
    _require_move(correction, state)
    shown = latest = Effect.from_json(correction.preview) if correction.preview else None
    # The figures are kept as what it did, so they are brought up to date where that is quick.
    if not (shown and shown.has_latest_figures):
        with suppress(TooLongToWait):
            latest = preview(correction)
    if shown and latest and digest == shown.digest and latest.differs_only_in_other_corrections(shown):
        digest = latest.digest
    try:
        with ratings_lock():
            _require_move(correction, state)
            # An erasure moves no rating, so it has no amounts.
            has_amounts = correction.kind != Correction.Kind.ERASE
            why = why_amounts_moved(shown, latest, seen) if shown and latest and has_amounts else ""
            correction.preview = latest._replace(why_it_differs=why)._asdict() if latest else None
            _commit(actor, correction, digest, reason, spared)
    except StalePreview as stale:
        correction.refresh_from_db()
        refresh_preview(correction)
        fresh = "Here is a fresh one." if correction.preview else "A fresh one is on its way."
        raise Conflict(f"{stale} {fresh}") from None
    return why


def _commit(
    actor: Actor, correction: Correction, digest: str | None, reason: str, spared: Collection[str] | None
) -> None:
    kind, applying = kind_of(correction), correction.state == State.PROPOSED
    if applying:
        correction.effect = correction.preview
    correction.preview, correction.undo_is_asked = None, False
    enacted = _switch(correction, kind.preview_mentions(may_take_long=True))
    require_basis(digest, enacted.basis.digest)
    if applying:
        kind.finish(spared)
        correction.refresh_from_db()  # An erasure cleans its own reason too.
        reason = correction.reason
    verb = "Applied" if applying else "Undid"
    audit(actor, f"{verb}: {correction.get_kind_display().lower()}", correction, reason)
    rate_if_quick(enacted.touched, "History was corrected")


def _switch(correction: Correction, mentions: list[str], attach: Attach | None = None) -> Enacted:
    """Applies a proposal, or undoes what is in force."""
    kind, applying = kind_of(correction), correction.state != State.APPLIED
    if kind.waits_for_imports:
        require_no_import()
    others = Correction.objects.in_force(*(name for name in KINDS if KINDS[name].makes_previews_stale))
    other_keys, rests_on = list(others.values_list("pk", flat=True)), kind.basis()
    if applying:
        kind.check()
        correction.state, correction.applied_at = State.APPLIED, timezone.now()
    else:
        correction.state = State.UNDONE
    correction.save()
    if attach:
        attach(correction)
    touched = Touched(took_back_a_result=True)
    side_effects = kind.apply(touched) if applying else kind.undo(touched)
    refresh_voids(touched)

    changed = Match.with_hidden.filter(pk__among=touched.matches)
    matches = sorted(changed.values_list("played_at", "fingerprint", "voided"))
    change = basis_of(Generation.live().basis, applying, rests_on, matches, mentions)
    return Enacted(touched, Basis(change, other_keys), side_effects)
