from functools import cached_property

from django.utils import timezone

from elefrac_admin.errors import Refusal
from matchmaking.corrections.kinds.base import CorrectionKind
from matchmaking.corrections.putting_back import put_back
from matchmaking.corrections.withdrawing import withdraw
from ratings.ledger.changes import Touched
from ratings.models import MatchImport


class UndoImport(CorrectionKind):
    waits_for_imports = True

    @cached_property
    def match_import(self) -> MatchImport:
        return MatchImport.objects.get(pk=self.correction.match_import_id or 0)

    def check(self) -> None:
        if self.match_import.state != MatchImport.State.LIVE:
            raise Refusal(f"{self.match_import} has been undone already.")

    def apply(self, touched: Touched) -> list[str]:
        return withdraw(self.match_import, touched)

    def undo(self, touched: Touched) -> list[str]:
        return put_back(self.match_import, self.correction.applied_at or timezone.now(), touched)
