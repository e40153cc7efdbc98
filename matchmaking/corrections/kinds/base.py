from collections.abc import Collection
from typing import Any

from elefrac_admin.errors import Refusal
from ratings.ledger.changes import Touched
from ratings.models import Correction


class CorrectionKind:
    """What one kind of correction does. `deciding` calls these, under `ratings_lock`.

    A preview is the same calls in a transaction that is rolled back, so it cannot differ from the deed.
    """

    # A staged import's matches would miss a change of who is who.
    waits_for_imports = False
    # Applying or undoing one of these makes other corrections' previews stale.
    makes_previews_stale = True
    why_no_undo = ""

    def __init__(self, correction: Correction) -> None:
        self.correction = correction

    def check(self) -> None:
        """Refuses it against history as it is now, which may have changed since the proposal."""

    def apply(self, touched: Touched) -> list[str]:
        """It is already saved as applied. Returns, in sentences, what it does besides moving ratings."""
        return []

    def undo(self, touched: Touched) -> list[str]:
        """Most kinds derive everything again from the corrections in force, so this is the same step."""
        return self.apply(touched)

    def basis(self) -> Any:
        """Gives what its preview rests on, besides the matches that it touches and the live rules."""
        return None

    def preview_mentions(self, *, may_take_long: bool) -> list[str]:
        """Gives the keys of the things that its preview lets an admin spare."""
        return []

    def finish(self, spared: Collection[str] | None) -> None:
        """Does whatever a preview cannot try, because a rollback would not take it back."""

    def require_undoable(self) -> None:
        if self.why_no_undo:
            raise Refusal(self.why_no_undo)
