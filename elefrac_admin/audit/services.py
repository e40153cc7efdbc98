from typing import NamedTuple

from django.db.models import Model

from elefrac_admin.audit.models import AuditEntry, Channel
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
    AuditEntry(user=actor.user, channel=actor.channel, action=action, subject=subject, detail=detail).save()
