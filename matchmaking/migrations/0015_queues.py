"""The tables for lasting queues. The next migration fills them, and the one after drops what they replace."""

from django.db import migrations, models

import elefrac_admin.db.fields

SPLITTERS = [("balancer", "The rating's balancer"), ("tier_draft", "The tier draft")]


class Migration(migrations.Migration):
    dependencies = [
        ("matchmaking", "0014_known_sheets"),
    ]

    operations = [
        migrations.CreateModel(
            name="Queue",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("mode", models.CharField(max_length=20)),
                ("name", elefrac_admin.db.fields.ExternalIdField(max_length=200, unique=True)),
                ("side_size", models.PositiveSmallIntegerField()),
                ("split", models.CharField(choices=SPLITTERS, default="balancer", max_length=10)),
                ("starts_when_full", models.BooleanField(default=True)),
                ("ready_minutes", models.PositiveSmallIntegerField(default=3)),
                ("sign_up_minutes", models.PositiveIntegerField(default=120)),
                ("maps", models.JSONField(default=list)),
                ("channel_id", models.CharField(blank=True, max_length=20)),
                ("is_closed", models.BooleanField(default=False)),
            ],
            options={"abstract": False},
        ),
        migrations.RemoveConstraint(model_name="pickup", name="one_open_pickup"),
        migrations.AddField(
            model_name="pickup",
            name="in_queue",
            field=models.ForeignKey(
                "matchmaking.queue", models.PROTECT, null=True, related_name="+", db_index=False
            ),
        ),
        migrations.RenameModel(old_name="PickupRequest", new_name="AnsweredCall"),
    ]
