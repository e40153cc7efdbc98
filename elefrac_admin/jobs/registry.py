"""The kinds of job. An app declares its own in its `tasks` module, with `jobs.tasks.job`."""

from collections.abc import Callable
from dataclasses import dataclass

from elefrac_admin.jobs.forms import JobForm
from elefrac_admin.jobs.reporting import Report


@dataclass(frozen=True)
class JobKind:
    name: str
    title: str
    description: str
    # Called with `progress`, the job's parameters and, if it has previews, `preview`.
    run: Callable[..., Report]
    # Staff can start only the kinds that have a form.
    form: type[JobForm] | None = None
    has_preview: bool = False
    details_template: str = ""
    nightly: bool = False

    @property
    def task_name(self) -> str:
        return f"jobs.{self.name}"


KINDS: dict[str, JobKind] = {}
