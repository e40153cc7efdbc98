from typing import Any

from django.dispatch import receiver

from elefrac_admin.jobs.forms import JobForm
from elefrac_admin.jobs.reporting import Progress, Report
from elefrac_admin.jobs.tasks import job, sweeping
from matchmaking.health import analysis
from matchmaking.lab import advice


@job("Analyse health", form=JobForm, nightly=True)
def analyse(progress: Progress) -> Report:
    """Works out the figures on the Health pages. It also runs by itself when history changes."""
    return analysis.analyse(progress)


@receiver(sweeping)
def keep_health_current(**kwargs: Any) -> None:
    analysis.request_analysis_if_due()
    advice.request_advice_if_due()
