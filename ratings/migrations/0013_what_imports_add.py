"""Marks what an import adds besides matches, and lets a mode be renamed and hidden."""

from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def give_modes_to_their_imports(apps: Any, schema_editor: Any) -> None:
    """A mode that an admin added has an audit entry. Any other came with an import that has it."""

    def rows(model: str) -> Any:
        return apps.get_model(model)._base_manager.using(schema_editor.connection.alias)

    by_hand = list(rows("audit.AuditEntry").filter(action="Added a mode").values_list("detail", flat=True))
    imported = rows("ratings.Match").filter(imported_by__state="live").order_by("imported_by")
    for mode in rows("ratings.AddedMode"):
        if not any(detail.endswith(f"({mode.key})") for detail in by_hand):
            first = imported.filter(mode=mode.key).values_list("imported_by", flat=True).first()
            rows("ratings.AddedMode").filter(pk=mode.pk).update(imported_by=first)


class Migration(migrations.Migration):
    dependencies = [
        ("audit", "0001_initial"),
        ("ratings", "0012_played_on"),
    ]

    operations = [
        migrations.AddField(
            model_name="addedmode",
            name="imported_by",
            field=models.ForeignKey(
                db_constraint=False,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="+",
                to="ratings.matchimport",
            ),
        ),
        migrations.AddField(
            model_name="addedmode",
            name="is_in_menus",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="addedmode",
            name="past_names",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="matchimport",
            name="correction",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="ratings_import",
                to="ratings.correction",
            ),
        ),
        migrations.CreateModel(
            name="ImportedDiscordId",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "match_import",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="ratings.matchimport",
                    ),
                ),
                (
                    "player",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="ratings.player",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("player", "match_import"), name="one_discord_id_per_import"
                    )
                ],
            },
        ),
        migrations.RunPython(give_modes_to_their_imports, migrations.RunPython.noop),
    ]
