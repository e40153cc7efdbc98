from typing import Any

from elefrac_admin.db.fields import MAX_NOTE_LENGTH
from elefrac_admin.errors import Refusal
from ratings.ledger.management.base import ReplayCommand


class CorrectionCommand(ReplayCommand):
    longest_reason = MAX_NOTE_LENGTH

    def subject(self, **options: Any) -> dict[str, Any]:
        raise NotImplementedError

    def parameters(self, **options: Any) -> dict[str, Any]:
        if not (options["reason"].strip() or options["dry_run"]):
            raise Refusal("A correction needs a --reason.")
        return {"reason": options["reason"], **self.subject(**options)}
