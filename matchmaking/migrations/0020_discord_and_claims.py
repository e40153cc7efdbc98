from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models


def note_how_complaints_came(apps: Any, schema_editor: Any) -> None:
    """Only a complaint that a server has sent has a request's digest."""
    notes = apps.get_model("matchmaking.Note").objects.using(schema_editor.connection.alias)
    notes.exclude(request="").update(via="server")


class Migration(migrations.Migration):
    dependencies = [
        ("matchmaking", "0019_one_outbox"),
        ("ratings", "0016_take_back"),
    ]

    operations = [
        migrations.CreateModel(
            name="DiscordApp",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("application_id", models.CharField(max_length=20)),
                ("verify_key", models.CharField(max_length=64)),
                ("site_url", models.CharField(max_length=200)),
                ("connected_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("is_registered", models.BooleanField(default=False)),
                ("last_interaction_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Guild",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("guild_id", models.CharField(max_length=20, unique=True)),
                ("trustee_role", models.CharField(blank=True, max_length=20)),
                ("channels", models.JSONField(default=dict)),
                ("roles", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="Interaction",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("interaction_id", models.CharField(max_length=20, unique=True)),
                ("at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("answer", models.JSONField(default=dict)),
                ("token", models.TextField(blank=True)),
            ],
        ),
        migrations.AddField(
            model_name="note",
            name="via",
            field=models.CharField(
                blank=True,
                choices=[("server", "Server"), ("discord", "Discord")],
                db_default="",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="outgoingmessage",
            name="changes",
            field=models.PositiveIntegerField(db_index=True, default=1),
        ),
        migrations.AddField(
            model_name="outgoingmessage",
            name="digest",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AddField(
            model_name="outgoingmessage",
            name="pickup",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="matchmaking.pickup",
            ),
        ),
        migrations.AddField(
            model_name="outgoingmessage",
            name="remote_id",
            field=models.CharField(blank=True, max_length=20),
        ),
        migrations.AddField(
            model_name="outgoingmessage",
            name="subject",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AlterField(
            model_name="deliveryfailure",
            name="cause",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AlterField(
            model_name="note",
            name="kind",
            field=models.CharField(
                choices=[
                    ("complaint", "Complaint"),
                    ("note", "Note"),
                    ("event", "Event"),
                    ("reply", "Reply"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="outgoingmessage",
            name="at",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AlterField(
            model_name="outgoingmessage",
            name="text",
            field=models.TextField(blank=True),
        ),
        migrations.CreateModel(
            name="Claim",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("winner", models.PositiveSmallIntegerField()),
                ("team_1_score", models.FloatField(null=True)),
                ("team_2_score", models.FloatField(null=True)),
                ("moves_seen", models.PositiveIntegerField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("counts_at", models.DateTimeField(db_index=True, null=True)),
                (
                    "lobby",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="claims",
                        to="matchmaking.lobby",
                    ),
                ),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ratings.player"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Offer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("is_accepted", models.BooleanField(default=False)),
                (
                    "coming",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ratings.player"
                    ),
                ),
                (
                    "going",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ratings.player"
                    ),
                ),
                (
                    "lobby",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="matchmaking.lobby"
                    ),
                ),
            ],
        ),
        migrations.RunPython(note_how_complaints_came),
    ]
