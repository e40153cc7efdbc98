import secrets

from django.db import transaction
from django.db.models import QuerySet

from elefrac_admin.audit.services import Actor, audit
from elefrac_admin.db.locks import write_lock
from elefrac_admin.errors import Refusal
from elefrac_admin.staff import login_attempts, two_factor
from elefrac_admin.staff.models import User
from elefrac_admin.staff.roles import Role


def admins() -> QuerySet[User]:
    return User.objects.filter(is_active=True, is_staff=True, is_superuser=True)


@transaction.atomic
def create_account(actor: Actor, username: str, password: str, role: Role) -> User:
    user = User(username=username)
    user.assign_role(role)
    user.set_password(password)
    user.save()
    audit(actor, "Created an account", user, f"Role: {role.label}")
    return user


def change_role(actor: Actor, user: User, role: Role) -> None:
    with write_lock("staff"):
        if role != Role.ADMIN and list(admins()) == [user]:
            raise Refusal("This is the only admin. Make someone else an admin first.")
        user.refresh_from_db()
        detail = f"{user.role.label} to {role.label}"
        if Role.NONE in (user.role, role):  # or letting someone back in would revive their old logins
            user.login_round += 1
        user.assign_role(role)
        user.save(update_fields=["is_active", "is_staff", "is_moderator", "is_superuser", "login_round"])
        audit(actor, "Changed a role", user, detail)


@transaction.atomic
def set_password(actor: Actor, user: User, password: str) -> None:
    """A new password also ends the account's other logins and lifts any lockout."""
    user.set_password(password)
    user.save(update_fields=["password"])
    login_attempts.unlock(user)
    two_factor.forget_wrong_codes(user)
    audit(actor, "Set a password", user)


def recover_admin(actor: Actor, user: User) -> str:
    """Lifts everything that can keep an admin out. Returns their new password."""
    password = secrets.token_urlsafe(12)
    with write_lock("staff"):
        if user.role != Role.ADMIN:
            change_role(actor, user, Role.ADMIN)
        if user.has_two_factor:
            two_factor.reset(actor, user)
        set_password(actor, user, password)
        audit(actor, "Recovered an admin's account", user)
    return password


@transaction.atomic
def set_time_zone(actor: Actor, user: User, time_zone: str) -> None:
    user.time_zone = time_zone
    user.save(update_fields=["time_zone"])
    audit(actor, "Set a time zone", user, time_zone)
