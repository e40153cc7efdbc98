from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def keep_dismissals(apps: Any, schema_editor: Any) -> None:
    dismissed = (
        apps.get_model("matchmaking.Advice")
        .objects.using(schema_editor.connection.alias)
        .filter(is_dismissed=True)
    )
    for live in dismissed.values_list("live", flat=True):
        apps.get_model("matchmaking.DismissedAdvice").objects.using(schema_editor.connection.alias).create(
            live_id=live, is_about_credits=False
        )


def ask_for_a_new_analysis(apps: Any, schema_editor: Any) -> None:
    """No generation has this key, so the next sweep works the figures out again, with the advantages."""
    apps.get_model("matchmaking.Analysis").objects.using(schema_editor.connection.alias).update(basis=[0, 0])


class Migration(migrations.Migration):
    dependencies = [
        ("matchmaking", "0020_discord_and_claims"),
        ("ratings", "0017_credits"),
    ]

    operations = [
        migrations.AddField(
            model_name="analysis",
            name="advantages",
            field=models.JSONField(null=True),
        ),
        migrations.CreateModel(
            name="DismissedAdvice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("is_about_credits", models.BooleanField()),
                (
                    "live",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ratings.ruleset"
                    ),
                ),
            ],
        ),
        migrations.RunPython(keep_dismissals, migrations.RunPython.noop),
        migrations.RunPython(ask_for_a_new_analysis, migrations.RunPython.noop),
        migrations.RemoveField(model_name="advice", name="is_dismissed"),
    ]
