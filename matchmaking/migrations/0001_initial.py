import django.db.models.deletion
from django.db import migrations, models

import elefrac_admin.db.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("ratings", "0001_initial"),
    ]

    operations = [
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
    ]
