import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import elefrac_admin.db.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("ratings", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Announcement",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("event", models.CharField(max_length=200, unique=True)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="ApiKey",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("last_characters", models.CharField(max_length=4)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("last_used_at", models.DateTimeField(null=True)),
                ("revoked_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Lobby",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("external_id", elefrac_admin.db.fields.ExternalIdField(max_length=200, unique=True)),
                (
                    "mode",
                    models.CharField(
                        choices=[
                            ("dominion", "Dominion"),
                            ("team_deathmatch", "Team Deathmatch"),
                            ("team_clash", "Team Clash"),
                            ("battle_royale", "Battle Royale"),
                            ("free_for_all", "Free for all"),
                            ("custom", "Custom Match"),
                        ],
                        max_length=20,
                    ),
                ),
                ("formed_at", models.DateTimeField(db_index=True)),
                ("unbalanced_because", models.CharField(blank=True, max_length=100)),
                ("written_off", models.BooleanField(default=False)),
                (
                    "server",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="matchmaking.apikey",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="BalanceDecision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("balancer", models.CharField(default="closest_split", max_length=30)),
                ("record", models.JSONField()),
                (
                    "rule_set",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ratings.ruleset"
                    ),
                ),
                (
                    "lobby",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decision",
                        to="matchmaking.lobby",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="MatchWarning",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("played_at", models.DateTimeField()),
                (
                    "concern",
                    models.CharField(
                        choices=[
                            ("uneven", "Uneven sides"),
                            ("party_shapes", "Parties do not mirror"),
                            ("wide_party", "Wide party"),
                            ("spread", "Different spreads"),
                            ("leaver", "Leaver"),
                            ("not_as_proposed", "Not as proposed"),
                        ],
                        max_length=20,
                    ),
                ),
                (
                    "generation",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ratings.generation",
                    ),
                ),
                (
                    "match",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="%(class)s_rows",
                        to="ratings.match",
                    ),
                ),
            ],
            options={
                "abstract": False,
                "indexes": [
                    models.Index(fields=["match", "generation"], name="matchwarning_match"),
                    models.Index(fields=["generation", "played_at"], name="matchwarning_time"),
                ],
            },
        ),
        migrations.CreateModel(
            name="Party",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveSmallIntegerField()),
                ("team", models.PositiveSmallIntegerField(null=True)),
                ("joined_late", models.BooleanField(default=False)),
                (
                    "lobby",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="parties",
                        to="matchmaking.lobby",
                    ),
                ),
                ("members", models.ManyToManyField(related_name="parties", to="ratings.player")),
            ],
            options={
                "ordering": ["lobby_id", "position"],
                "constraints": [
                    models.UniqueConstraint(fields=("lobby", "position"), name="one_party_per_position")
                ],
            },
        ),
        migrations.CreateModel(
            name="ReceivedResult",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("received_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("body", models.TextField(blank=True)),
                ("record", models.JSONField()),
                ("claimed_id", elefrac_admin.db.fields.ExternalIdField(max_length=200)),
                ("played_at", models.DateTimeField()),
                (
                    "mode",
                    models.CharField(
                        choices=[
                            ("dominion", "Dominion"),
                            ("team_deathmatch", "Team Deathmatch"),
                            ("team_clash", "Team Clash"),
                            ("battle_royale", "Battle Royale"),
                            ("free_for_all", "Free for all"),
                            ("custom", "Custom Match"),
                        ],
                        max_length=20,
                    ),
                ),
                ("fingerprint", models.CharField(db_index=True, max_length=64)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Not filed yet"),
                            ("accepted", "Accepted"),
                            ("duplicate", "Duplicate"),
                            ("refiled", "Refiled"),
                            ("held", "Held"),
                            ("filed", "Filed by an admin"),
                            ("discarded", "Discarded"),
                        ],
                        db_index=True,
                        default="pending",
                        max_length=10,
                    ),
                ),
                (
                    "hold",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("no_fit", "Does not fit its lobby"),
                            ("ambiguous", "Could belong to more than one match"),
                            ("conflict", "Its match has a different result"),
                            ("shared_id", "Shares its id with another game"),
                            ("undone", "Put back by an admin"),
                        ],
                        max_length=10,
                    ),
                ),
                (
                    "filed_under",
                    elefrac_admin.db.fields.ExternalIdField(blank=True, db_index=True, max_length=200),
                ),
                ("displaced", models.JSONField(null=True)),
                ("was_stored", models.BooleanField(default=False)),
                ("by_hand", models.BooleanField(default=False)),
                (
                    "server",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="matchmaking.apikey",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("claimed_id", "fingerprint"), name="one_row_per_report")
                ],
            },
        ),
    ]
