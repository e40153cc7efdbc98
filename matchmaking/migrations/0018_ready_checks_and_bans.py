import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("matchmaking", "0017_pickups_in_queues"),
        ("ratings", "0016_take_back"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="lobby",
            name="is_exclusive",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="lobby",
            name="map",
            field=models.CharField(blank=True, db_default="", max_length=200),
        ),
        migrations.AddField(
            model_name="pickup",
            name="filled_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="pickup",
            name="ready_by",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="pickupdraft",
            name="why_no_draft",
            field=models.CharField(
                blank=True,
                choices=[
                    ("few_tiers", "under half of the players have a tier"),
                    ("not_solos", "a draft needs an even number of players, and no party"),
                    ("kept_apart", "no draft parted the players who are kept apart"),
                ],
                db_default="",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="signup",
            name="seen_at",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AlterField(
            model_name="answeredcall",
            name="at",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AlterField(
            model_name="lobbychange",
            name="kind",
            field=models.CharField(
                choices=[
                    ("join", "Join"),
                    ("leave", "Leave"),
                    ("substitute", "Substitute"),
                    ("trade", "Trade"),
                    ("reroll", "Reroll"),
                    ("cancel", "Cancel"),
                    ("result", "Result"),
                    ("take_back", "Take Back"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="pickup",
            name="mode",
            field=models.CharField(max_length=20),
        ),
        migrations.AlterField(
            model_name="pickup",
            name="split",
            field=models.CharField(
                choices=[("balancer", "The rating's balancer"), ("tier_draft", "The tier draft")],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="pickup",
            name="state",
            field=models.CharField(
                choices=[("open", "Open"), ("rolled", "Rolled"), ("cleared", "Cleared")],
                db_index=True,
                default="open",
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="receivedresult",
            name="hold",
            field=models.CharField(
                blank=True,
                choices=[
                    ("no_fit", "Does not fit its lobby"),
                    ("ambiguous", "Could belong to more than one match"),
                    ("conflict", "Its match has a different result"),
                    ("shared_id", "Shares its id with another game"),
                    ("undone", "Put back by an admin"),
                    ("merged", "Holds two accounts that were merged"),
                    ("corrected", "Its match has been edited by hand"),
                    ("flawed", "Has a flaw to mend"),
                    ("future", "Dated in the future"),
                    ("repeat", "Repeats a stored game"),
                    ("rounded_id", "Holds a rounded id"),
                    ("cancelled", "Its lobby was cancelled"),
                    ("taken_back", "Taken back by whoever entered it"),
                ],
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="Ban",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("until", models.DateTimeField()),
                ("reason", models.TextField()),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ratings.player"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="MissedCheck",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField()),
                (
                    "pickup",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="missed_checks",
                        to="matchmaking.pickup",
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
    ]
