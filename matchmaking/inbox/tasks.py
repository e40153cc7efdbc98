from elefrac_admin.jobs.forms import JobForm
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.jobs.tasks import job
from matchmaking.inbox import recovery
from matchmaking.inbox.verifying import verify_everything


@job("Verify ratings", form=JobForm)
def verify(progress: Progress) -> Report:
    """Checks every match against its sources, and every rating against a replay. It changes neither."""
    return verify_everything(progress)


@job("Recover results", form=JobForm, has_preview=True, details_template="inbox/moves.html")
def recover_results(progress: Progress, preview: bool, basis: str | None = None) -> Report:
    """Pairs matches that lack a result with scoreboards that were filed under another id."""
    return recovery.recover_results(progress, preview=preview, basis=basis)
