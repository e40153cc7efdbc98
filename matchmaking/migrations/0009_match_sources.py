import django.db.models.deletion
from django.db import migrations, models

import elefrac_admin.db.fields

CASCADE = django.db.models.deletion.CASCADE


def key() -> models.BigAutoField:
    return models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")


class Migration(migrations.Migration):
    dependencies = [("matchmaking", "0008_stopped_webhook"), ("ratings", "0008_match_sources")]

    operations = [
        migrations.AddField(
            model_name="receivedresult",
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
            model_name="receivedresult",
            name="is_winner_only",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="receivedresult",
            name="replaced_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="matchmaking.receivedresult",
            ),
        ),
        migrations.CreateModel(
            name="MatchSource",
            fields=[
                ("id", key()),
                ("record", models.JSONField(null=True)),
                (
                    "match",
                    models.ForeignKey(
                        null=True, on_delete=CASCADE, related_name="sources", to="ratings.match"
                    ),
                ),
                (
                    "match_import",
                    models.ForeignKey(
                        null=True, on_delete=CASCADE, related_name="match_sources", to="ratings.matchimport"
                    ),
                ),
                (
                    "result",
                    models.ForeignKey(
                        null=True, on_delete=CASCADE, related_name="sources", to="matchmaking.receivedresult"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="MatchToCheck",
            fields=[
                ("id", key()),
                ("match_id", elefrac_admin.db.fields.ExternalIdField(max_length=200, unique=True)),
                (
                    "doubt",
                    models.CharField(
                        choices=[
                            ("differs", "Differs from its sources"),
                            ("one_sided", "Has everyone on one side"),
                            ("may_be_lost", "May have lost a result"),
                        ],
                        max_length=12,
                    ),
                ),
            ],
        ),
    ]
