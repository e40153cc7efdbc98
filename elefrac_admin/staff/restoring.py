"""A restore must not undo what was done since to keep someone out."""

from datetime import datetime

from django.db import DEFAULT_DB_ALIAS
from django.db.models import Max
from django_otp.plugins.otp_static.models import StaticDevice, StaticToken
from django_otp.plugins.otp_totp.models import TOTPDevice

from elefrac_admin.audit.models import AuditEntry, Channel
from elefrac_admin.staff import two_factor
from elefrac_admin.staff.models import LoginPolicy, User
from elefrac_admin.staff.roles import Role
from elefrac_admin.staff.services import admins
from elefrac_admin.wording import named_in_notes


def carry_logins_into(backup: str) -> list[str]:
    """Changes the accounts in the database `backup`, and says what the operator should know."""
    on_site = {user.username: user for user in User.objects.order_by("username")}
    kept, live_again = [], []
    for saved in User.objects.using(backup).order_by("username"):
        present = on_site.pop(saved.username, None)
        if present and _knows_better(present, saved):
            changes = _carry_account(present, saved, backup)
            if changes:
                kept.append(f"{saved} ({', '.join(changes)})")
        elif saved.role > Role.NONE:
            live_again.append(f"{saved} ({saved.role.label})")

    notes = named_in_notes(
        {
            "These accounts keep what has changed since the backup": kept,
            "These accounts are live as they were in the backup, so check them": live_again,
            "These accounts are not in the backup, and are gone": list(on_site),
        }
    )
    if two_factor.is_required():
        LoginPolicy.objects.using(backup).update_or_create(pk=1, defaults={"requires_two_factor": True})
    if not admins().using(backup).exists():
        notes.append("There is no admin now. Create one with: elefrac-admin createsuperuser")
    return notes


def _knows_better(present: User, saved: User) -> bool:
    """Not of a namesake on a new site, nor when a newer backup is put on a stale copy of the site."""
    is_same_account = present.date_joined == saved.date_joined
    return is_same_account and _last_changed(present) >= _last_changed(saved)


def _last_changed(user: User) -> datetime:
    entries = AuditEntry.objects.using(user._state.db).filter(
        subject_type=user._meta.label_lower, subject_id=user.pk
    )
    changes = entries.exclude(action__startswith="Refused")
    return changes.aggregate(last=Max("at", default=user.date_joined))["last"]


def _carry_account(present: User, saved: User, backup: str) -> list[str]:
    changes = []
    if present.role != saved.role:
        saved.assign_role(present.role)
        changes.append(f"role: {present.role.label}")
    if present.password != saved.password:
        saved.password = present.password
        changes.append("password")
    if _second_factors(present, DEFAULT_DB_ALIAS) != _second_factors(saved, backup):
        changes.append("two-factor login")
    saved.has_two_factor, saved.login_round = present.has_two_factor, present.login_round
    saved.save()
    _copy_second_factors(present, saved, backup)

    if changes or _last_changed(present) > _last_changed(saved):
        # Dated as the change was, so that the next restore can tell again which side knows better.
        AuditEntry.objects.using(backup).create(
            at=_last_changed(present),
            channel=Channel.AUTOMATIC,
            action="Kept an account through a restore",
            detail=", ".join(changes),
            subject_type=saved._meta.label_lower,
            subject_id=saved.pk,
        )
    return changes


def _second_factors(user: User, database: str) -> set[str]:
    keys = TOTPDevice.objects.using(database).filter(user=user).values_list("key", flat=True)
    codes = StaticToken.objects.using(database).filter(device__user=user).values_list("token", flat=True)
    return {*keys, *codes}


def _copy_second_factors(present: User, saved: User, backup: str) -> None:
    """Copies them even if they are the same, since a device knows which of its codes are used."""
    for kind in (TOTPDevice, StaticDevice):
        kind.objects.using(backup).filter(user=saved).delete()
        for fields in kind.objects.filter(user=present).values():
            device = kind.objects.using(backup).create(**fields | {"id": None, "user_id": saved.pk})
            if kind is StaticDevice:
                for code in StaticToken.objects.filter(device=fields["id"]):
                    device.token_set.create(token=code.token)
