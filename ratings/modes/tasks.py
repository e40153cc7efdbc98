from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.jobs.tasks import job
from ratings.modes import editing


@job("Change whether a mode is rated", has_preview=True, details_template="ledger/movers.html")
def rate_mode(
    progress: Progress, preview: bool, mode: str, is_rated: bool, basis: str | None = None
) -> Report:
    """Rates all history again, with or without the matches of one mode."""
    return editing.set_rated(mode, is_rated, progress, preview=preview, basis=basis)
