from elefrac_admin.jobs.forms import JobForm
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.jobs.tasks import job
from matchmaking.leads import handling


@job("Find leads", form=JobForm, nightly=True)
def find_leads(progress: Progress) -> Report:
    """Looks for smurfs, win trading, deliberate losing and habitual leaving. It also runs every night."""
    return handling.refresh_leads(progress)
