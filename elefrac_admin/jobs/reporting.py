"""How running work tells of its progress and its outcome."""

from dataclasses import dataclass, field
from typing import Any, Protocol


class Progress(Protocol):
    def __call__(self, stage: str, done: int = 0, total: int | None = None) -> None: ...


def unobserved(stage: str, done: int = 0, total: int | None = None) -> None:
    """The progress of work that nobody is watching."""


@dataclass
class Report:
    """`details` is for the job's own template, and refers to players by key."""

    summary: str
    notes: list[str] = field(default_factory=list)
    details: dict[str, Any] = field(default_factory=dict)
    # What a preview rests on: see `elefrac_admin.previews`.
    basis: str = ""
