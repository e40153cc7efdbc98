from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils.crypto import salted_hmac

from elefrac_admin.staff.roles import Role


class User(AbstractUser):
    is_moderator = models.BooleanField(default=False)
    time_zone = models.CharField(max_length=64, default="UTC")
    has_two_factor = models.BooleanField(default=False)
    # Raising it ends the account's logins, as a new password does.
    login_round = models.PositiveIntegerField(default=0)

    REQUIRED_FIELDS = []

    def get_session_auth_hash(self) -> str:
        signed = f"{super().get_session_auth_hash()} {self.login_round}"
        return salted_hmac("login round", signed, algorithm="sha256").hexdigest()

    @property
    def role(self) -> Role:
        """Read from Django's own flags, so that `createsuperuser` makes an admin."""
        if not (self.is_active and self.is_staff):
            return Role.NONE
        if self.is_superuser:
            return Role.ADMIN
        return Role.MODERATOR if self.is_moderator else Role.STAFF

    def assign_role(self, role: Role) -> None:
        self.is_active = self.is_staff = role >= Role.STAFF
        self.is_moderator = role == Role.MODERATOR
        self.is_superuser = role == Role.ADMIN

    @property
    def can_moderate(self) -> bool:
        return self.role >= Role.MODERATOR

    @property
    def is_admin(self) -> bool:
        return self.role == Role.ADMIN


class LoginPolicy(models.Model):
    """One row, or none until an admin first changes it."""

    requires_two_factor = models.BooleanField(default=False)

    def __str__(self) -> str:
        return "Login policy"
