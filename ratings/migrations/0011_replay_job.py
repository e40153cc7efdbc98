"""Renames the job `catch_up` to `replay`, because catch-up is a term of the ledger."""

import hashlib
import json
from typing import Any

from django.db import migrations


def rename(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("jobs.Job")._base_manager.using(schema_editor.connection.alias)
    old = jobs.filter(kind="catch_up")
    # An equal request finds a waiting job by this digest of its kind, its being a preview and its parameters.
    request = hashlib.sha256(json.dumps(["replay", False, {}]).encode()).hexdigest()
    old.exclude(open_request="").update(open_request=request)
    old.update(kind="replay")


class Migration(migrations.Migration):
    dependencies = [("ratings", "0010_previews_of_format_1")]

    operations = [migrations.RunPython(rename)]
