"""The kinds of job. An app declares its own in its `tasks` module, with `jobs.tasks.job`."""

from collections.abc import Callable
from dataclasses import dataclass
from inspect import signature
from typing import Any

from elefrac_admin.jobs.forms import JobForm
from elefrac_admin.jobs.reporting import Report


@dataclass(frozen=True)
class JobKind:
    name: str
    title: str
    description: str
    # Called with `progress`, the job's parameters and, if it has previews, `preview`. If it takes
    # `basis`, applying a preview passes on the one that the preview reported.
    run: Callable[..., Report]
    # Staff can start only the kinds that have a form.
    form: type[JobForm] | None = None
    has_preview: bool = False
    details_template: str = ""
    # This template offers ways on from a failure.
    failure_template: str = ""
    # The route to which a finished job's page leads. It is given the job's key.
    next_page: str = ""
    nightly: bool = False
    # Called with the job's parameters, to tell it apart in the audit log.
    describe: Callable[..., str] | None = None
    # Called with a finished job's details. It says why they no longer hold, or returns nothing.
    why_outdated: Callable[[dict[str, Any]], str] | None = None

    @property
    def takes_basis(self) -> bool:
        return "basis" in signature(self.run).parameters

    @property
    def task_name(self) -> str:
        return f"jobs.{self.name}"


KINDS: dict[str, JobKind] = {}
