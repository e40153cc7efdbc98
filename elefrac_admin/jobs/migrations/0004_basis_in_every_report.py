"""Format 1's reports had no basis. An empty one matches nothing, so such a preview counts as stale."""

from typing import Any

from django.db import migrations


def convert(apps: Any, schema_editor: Any) -> None:
    jobs = apps.get_model("jobs.Job")._base_manager.using(schema_editor.connection.alias)
    old = jobs.filter(report__has_key="summary").exclude(report__has_key="basis")
    for key, report in list(old.values_list("pk", "report")):
        jobs.filter(pk=key).update(report=report | {"basis": ""})


class Migration(migrations.Migration):
    dependencies = [("jobs", "0003_no_shared_parts")]

    operations = [migrations.RunPython(convert)]
