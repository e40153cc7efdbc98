from typing import Any

from django.apps import AppConfig
from django.db import connection
from django.db.models.signals import post_migrate
from django.dispatch import receiver

from ratings.ledger.generations import ensure_live_generation
from ratings.models import Generation


@receiver(post_migrate)
def go_live(app_config: AppConfig, **kwargs: Any) -> None:
    if app_config.label == "ratings" and Generation._meta.db_table in connection.introspection.table_names():
        ensure_live_generation()
