"""Stored answers were sealed with another cipher, and only a repeat of their form could unseal them.

They last ten minutes anyway. Their rows stay, so a repeat is told that it was sent already.
"""

from typing import Any

from django.db import migrations


def forget_answers(apps: Any, schema_editor: Any) -> None:
    forms = apps.get_model("elefrac_admin", "SentForm").objects.using(schema_editor.connection.alias)
    forms.filter(answer__isnull=False).update(answer=b"")


class Migration(migrations.Migration):
    dependencies = [("elefrac_admin", "0004_hidden_methods")]

    operations = [migrations.RunPython(forget_answers)]
