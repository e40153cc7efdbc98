"""Reads an imported sheet in another way: its imports are undone, and it is imported afresh, as one step."""

from django.db import transaction

from elefrac_admin.db.locks import process_lock
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.outcomes import record_outcome, running_actor
from elefrac_admin.jobs.reporting import Progress, Report, unobserved
from elefrac_admin.previews import basis_of, require_basis
from elefrac_admin.tablefile.source import Source
from elefrac_admin.wording import counted, some_of
from matchmaking.corrections import deciding
from matchmaking.imports.importing import import_history
from matchmaking.imports.opening import open_history
from matchmaking.imports.sheets import Sheet
from matchmaking.models import MatchSource
from ratings.ledger.generations import ratings_lock
from ratings.ledger.updating import rate_waiting_changes
from ratings.matches.staging import IMPORT_LOCK
from ratings.models import Correction, Generation, Match, MatchImport

# Results from game servers wait while a sheet is read again.
MOST_ROWS = 20_000


def read_again(source: Source, progress: Progress, *, preview: bool, basis: str | None) -> Report:
    progress("Reading the sheet again")
    with process_lock(IMPORT_LOCK), ratings_lock():
        sheet = open_history(source, unobserved)
        if not (isinstance(sheet, Sheet) and sheet.offers_rereading):
            raise Refusal("No stored row would be read differently. Import the file as usual.")
        if sheet.match_ids > MOST_ROWS:
            raise Refusal(f"The sheet has over {MOST_ROWS:,} rows. Undo its imports, and import it afresh.")
        reread = sheet.as_reread()
        match_ids = sorted(reread.match_ids.values())
        imports = _imports_of(match_ids)
        rests_on = basis_of(Generation.live().basis, [each.pk for each in imports], match_ids)
        require_basis(basis, rests_on)

        for each in imports:
            undoing = Correction(
                kind=Correction.Kind.WITHDRAW, reason="Its sheet was read again.", match_import=each
            )
            deciding.propose_and_apply(running_actor(), undoing, unobserved)
        if staying := Match.objects.filter(external_id__among=match_ids):
            raise Refusal(
                "These matches cannot be read again, because they also come from a game server, or from an "
                f"import that cannot be undone: {some_of(staying)}. Void or edit them instead."
            )
        sheet = open_history(source, unobserved, reread)
        report = import_history(sheet, source, unobserved, preview=preview, basis=None, holds_lock=True)
        report.basis = rests_on
        report.summary = (
            f"{counted(len(match_ids), 'stored match', 'stored matches')} read again. {report.summary}"
        )
        report.notes.insert(0, f"It undoes these imports, and each match keeps its id: {some_of(imports)}.")
        transaction.set_rollback(preview)
        if not preview:
            record_outcome(report)
    rate_waiting_changes(progress)
    return report


def _imports_of(match_ids: list[str]) -> list[MatchImport]:
    """Returns the imports that give these matches, the latest first. They must give no others."""
    matches = Match.objects.filter(external_id__among=match_ids)
    live = MatchImport.objects.filter(state=MatchImport.State.LIVE)
    repeating = MatchSource.objects.filter(match__in=matches).values("match_import")
    imports = live.filter(pk__in=matches.values("imported_by")) | live.filter(pk__in=repeating)
    if others := Match.objects.filter(imported_by__in=imports).exclude(pk__in=matches):
        raise Refusal(
            f"The sheet no longer has these matches, which reading it again would lose: {some_of(others)}. "
            "Put their rows back, or undo its imports and import it afresh."
        )
    return list(imports.order_by("-pk"))
