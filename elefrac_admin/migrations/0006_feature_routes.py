from typing import Any

from django.db import migrations

ROUTES = {"ratings:kill-skill": "kills:leaderboard", "ratings:season_table": "events:season-table"}


def rename_hidden_methods(apps: Any, schema_editor: Any) -> None:
    for site in apps.get_model("elefrac_admin.Site").objects.using(schema_editor.connection.alias):
        site.hidden_methods = [ROUTES.get(route, route) for route in site.hidden_methods]
        site.save()


class Migration(migrations.Migration):
    dependencies = [("elefrac_admin", "0005_forget_answers")]

    operations = [migrations.RunPython(rename_hidden_methods)]
