"""An admin corrects a held result. The mended one is a new result, and the first stays as it came."""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.errors import Refusal
from matchmaking.models import Case, ReceivedResult
from matchmaking.results.intake import place_and_file, result_from
from matchmaking.results.kills import take_kills_of
from matchmaking.results.reading import read_result
from matchmaking.results.resending import store_once
from matchmaking.results.states import Status, move, require_held
from ratings.ledger.changes import Touched
from ratings.ledger.generations import ratings_lock
from ratings.ledger.updating import rate_if_quick


def mend_result(
    actor: Actor, held: ReceivedResult, body: dict[str, Any], changed: Iterable[str]
) -> ReceivedResult:
    """Takes `body` in as if the server had sent it. `changed` names the fields, for the audit log."""
    reading = replace(read_result(body, held.received_at), is_winner_only=held.is_winner_only)
    if reading.flaws:
        raise Refusal(f"It still has a flaw: {reading.flaws[0]}.")
    with ratings_lock():
        require_held(held)
        sent = result_from(
            held.server, reading, json.dumps(body, indent=1), held.received_at, held.entered_by
        )
        mended = store_once(sent)
        if mended == held:
            raise Refusal("That changes nothing that is rated.")
        if mended.status == Status.MENDED:
            raise Refusal(f"That is {mended} again, which has been mended already.")
        held.by_hand, held.mended_as = True, mended
        move(held, Status.MENDED)
        Case.objects.filter(fingerprint=held.fingerprint).update(fingerprint=mended.fingerprint)
        audit(actor, "Mended a result", held, f"As {mended}, in {', '.join(changed)}")
        if mended.status == Status.PENDING:
            mended.by_hand = True
            touched = Touched()
            place_and_file(mended, touched)
            take_kills_of(mended, touched)
            rate_if_quick(touched, "A result was mended")
    return mended
