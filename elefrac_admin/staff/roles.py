from django.db import models


class Role(models.IntegerChoices):
    """Each role may do everything that the ones before it may."""

    NONE = 0, "No access"
    STAFF = 1, "Staff"
    MODERATOR = 2, "Moderator"
    ADMIN = 3, "Admin"
