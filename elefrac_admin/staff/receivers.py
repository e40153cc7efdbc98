"""Puts logins in the audit log, and guards them through a restore."""

from typing import Any

from axes.signals import user_locked_out
from django.contrib.auth.signals import user_logged_in, user_logged_out
from django.dispatch import receiver

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.sent_forms import forget_answers
from elefrac_admin.staff import login_attempts
from elefrac_admin.staff.models import User


@receiver(user_logged_in)
def audit_login(user: User, **kwargs: Any) -> None:
    audit(Actor.on_page(user), "Logged in")


@receiver(user_logged_out)
def audit_logout(user: User | None, **kwargs: Any) -> None:
    if user:
        audit(Actor.on_page(user), "Logged out")
        forget_answers(user=user)  # or the browser's history could bring back a page with secrets on it


@receiver(user_locked_out)
def audit_lockout(username: str, **kwargs: Any) -> None:
    login_attempts.audit_lockout(username)
