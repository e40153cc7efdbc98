from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from django.apps import apps
from django.db.models import Model, Q
from more_itertools import map_reduce

from elefrac_admin.audit.models import AuditEntry, Channel
from elefrac_admin.names import folded_name
from elefrac_admin.staff.models import User


class Actor(NamedTuple):
    """Who is acting. Commands and the schedule have no account."""

    channel: Channel
    user: User | None = None

    @classmethod
    def on_page(cls, user: User) -> "Actor":
        return cls(Channel.PAGE, user)

    @classmethod
    def on_command_line(cls) -> "Actor":
        return cls(Channel.COMMAND)

    @classmethod
    def automatic(cls) -> "Actor":
        return cls(Channel.AUTOMATIC)


def audit(actor: Actor, action: str, subject: Model | None = None, detail: str = "") -> None:
    entry = AuditEntry(user=actor.user, channel=actor.channel, action=action, detail=detail)
    if subject is not None:
        entry.subject_type, entry.subject_id = subject._meta.label_lower, subject.pk
    entry.save()


def audit_calls(action: str, details: Mapping[Any, str]) -> None:
    """Records that a server did the same thing to each of many subjects."""
    AuditEntry.objects.bulk_create(
        AuditEntry(
            channel=Channel.API,
            action=action,
            detail=detail,
            subject_type=subject._meta.label_lower,
            subject_id=subject.pk,
        )
        for subject, detail in details.items()
    )


def attach_subjects(entries: Iterable[AuditEntry]) -> None:
    """Makes one query for each kind of subject."""
    for label, group in map_reduce(entries, lambda entry: entry.subject_type).items():
        if label:
            subjects = apps.get_model(label)._default_manager.in_bulk([entry.subject_id for entry in group])
            for entry in group:
                entry.subject = subjects.get(entry.subject_id)


def with_subject_like(text: str) -> Q:
    """An entry holds no name, so the subjects themselves are asked what they are called."""
    sought, found = folded_name(text), Q(pk__in=[])
    about = AuditEntry.objects.exclude(subject_type="")
    for label in about.values_list("subject_type", flat=True).distinct():
        keys = about.filter(subject_type=label).values("subject_id")
        subjects = apps.get_model(label)._default_manager.filter(pk__in=keys).iterator()
        found |= Q(
            subject_type=label, subject_id__among=[s.pk for s in subjects if sought in folded_name(str(s))]
        )
    return found
