from typing import Any

from django.db import migrations, models

import elefrac_admin.db.fields
from elefrac_admin.names import folded_name


def fold_names_and_ids(apps: Any, schema_editor: Any) -> None:
    database = schema_editor.connection.alias
    for model, source, target in (("PlayerName", "name", "folded"), ("Player", "external_id", "folded_id")):
        rows = apps.get_model("ratings", model).objects.using(database)
        for key, text in list(rows.values_list("pk", source)):
            if not text.isascii():
                rows.filter(pk=key).update(**{target: folded_name(text)})


class Migration(migrations.Migration):
    dependencies = [
        ("ratings", "0002_past_discord_ids"),
    ]

    operations = [
        migrations.CreateModel(
            name="ErasedMatchId",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("tombstone", models.CharField(max_length=64, unique=True)),
                ("match_id", elefrac_admin.db.fields.ExternalIdField(max_length=200)),
            ],
        ),
        migrations.AddField(
            model_name="correction",
            name="undo_is_asked",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="player",
            name="folded_id",
            field=models.TextField(blank=True, db_default=""),
        ),
        migrations.RunPython(fold_names_and_ids, migrations.RunPython.noop),
    ]
