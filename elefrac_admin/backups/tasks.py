from pathlib import Path

from elefrac_admin.audit.models import Channel
from elefrac_admin.backups import rotation, services
from elefrac_admin.jobs.forms import JobForm
from elefrac_admin.jobs.outcomes import running_actor
from elefrac_admin.jobs.registry import KINDS, JobKind
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.jobs.tasks import job


@job("Backup", form=JobForm, nightly=True)
def backup(progress: Progress, path: str = "") -> Report:
    """Saves everything to one file while the site keeps working. It also runs every night."""
    if path:
        return services.back_up(Path(path), progress)
    if running_actor().channel == Channel.AUTOMATIC:
        return rotation.back_up_nightly(progress)
    return rotation.back_up_by_hand(progress)


# A restore replaces the job table, so it is listed afterwards and never queued.
KINDS["restore"] = JobKind(
    "restore", "Restore", "Replaces everything stored with a backup.", services.restore
)
