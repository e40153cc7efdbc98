from django.conf import settings
from django.db import connection

from elefrac_admin.models import SigningKey


def adopt_shared_key() -> None:
    """Every web process signs with the key that the first one generated, so a login holds on them all."""
    if connection.vendor == "postgresql" and not settings.SECRET_KEY_IS_GIVEN:
        key, _ = SigningKey.objects.get_or_create(pk=1, defaults={"value": settings.SECRET_KEY})
        settings.SECRET_KEY = key.value
        connection.close()  # a server may fork after this
