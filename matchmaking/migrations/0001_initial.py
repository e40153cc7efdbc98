import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import elefrac_admin.db.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("ratings", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Analysis",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("ignores_cutover", models.BooleanField()),
                ("basis", models.JSONField()),
                ("rule_set", models.CharField(max_length=100)),
                ("started_at", models.DateTimeField()),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("matches", models.PositiveIntegerField()),
                ("warnings", models.JSONField(default=list)),
            ],
        ),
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
                ("rested_at", models.FloatField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Case",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("match_id", elefrac_admin.db.fields.ExternalIdField(blank=True, max_length=200)),
                ("fingerprint", models.CharField(blank=True, db_index=True, max_length=64)),
                (
                    "category",
                    models.CharField(
                        choices=[
                            ("unfair_teams", "Unfair teams"),
                            ("wrong_result", "Wrong result"),
                            ("cheating", "Cheating"),
                            ("smurf", "Smurf"),
                            ("win_trading", "Win trading"),
                            ("throwing", "Deliberate losing"),
                            ("leaving", "Leaving"),
                            ("other", "Other"),
                        ],
                        max_length=15,
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[("open", "Open"), ("upheld", "Upheld"), ("no_fault", "No fault")],
                        db_index=True,
                        default="open",
                        max_length=10,
                    ),
                ),
                ("opened_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("changes_at_opening", models.JSONField(default=dict)),
                ("corrections", models.ManyToManyField(related_name="+", to="ratings.correction")),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("players", models.ManyToManyField(related_name="cases", to="ratings.player")),
            ],
        ),
        migrations.CreateModel(
            name="DriftCell",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField()),
                ("mode", models.CharField(blank=True, max_length=20)),
                ("points", models.JSONField()),
                (
                    "analysis",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="drift_cells",
                        to="matchmaking.analysis",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="HealthCell",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField()),
                ("mode", models.CharField(blank=True, max_length=20)),
                ("stretch_start", models.DateField()),
                ("stretch_end", models.DateField()),
                ("is_stretch", models.BooleanField()),
                ("matches", models.PositiveIntegerField()),
                ("fingerprint", models.CharField(blank=True, max_length=64)),
                ("widest_gap", models.FloatField()),
                ("gaps", models.JSONField()),
                ("drafted", models.JSONField()),
                ("scores", models.JSONField()),
                ("worst", models.JSONField()),
                ("bands", models.JSONField()),
                ("groups", models.JSONField()),
                (
                    "analysis",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="cells",
                        to="matchmaking.analysis",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Lead",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("smurf", "Likely smurf"),
                            ("win_trading", "Win trading"),
                            ("throwing", "Deliberate losing"),
                            ("leaving", "Habitual leaving"),
                        ],
                        max_length=15,
                    ),
                ),
                ("evidence", models.TextField()),
                ("sample", models.PositiveIntegerField()),
                ("strength", models.FloatField()),
                ("match_keys", models.JSONField(default=list)),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Open"), ("dismissed", "Dismissed"), ("case", "Became a case")],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("found_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "case",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="leads",
                        to="matchmaking.case",
                    ),
                ),
                (
                    "partner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ratings.player",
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
            },
        ),
        migrations.CreateModel(
            name="Note",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("complaint", "Complaint"), ("note", "Note"), ("event", "Event")],
                        max_length=10,
                    ),
                ),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
                ("text", models.TextField()),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "case",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="notes",
                        to="matchmaking.case",
                    ),
                ),
                (
                    "complainant",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ratings.player",
                    ),
                ),
            ],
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
            },
        ),
        migrations.CreateModel(
            name="Pickup",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("queue", elefrac_admin.db.fields.ExternalIdField(db_index=True, max_length=200)),
                ("side_size", models.PositiveSmallIntegerField()),
                (
                    "state",
                    models.CharField(
                        choices=[("open", "Open"), ("rolled", "Rolled"), ("cleared", "Cleared")],
                        default="open",
                        max_length=10,
                    ),
                ),
                ("opened_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("state", "open")), fields=("queue",), name="one_open_pickup"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="PickupDraft",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("seed", models.BigIntegerField()),
                ("record", models.JSONField()),
                ("rolled_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "pickup",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="drafts",
                        to="matchmaking.pickup",
                    ),
                ),
                (
                    "player",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ratings.player",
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
            options={
                "ordering": ["pickup_id", "number"],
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
                            ("merged", "Holds two accounts that were merged"),
                            ("corrected", "Its match has been edited by hand"),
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
        ),
        migrations.CreateModel(
            name="SignUp",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "pickup",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="sign_ups",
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
        migrations.CreateModel(
            name="Trustee",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "player",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ratings.player"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Wave",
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
                ("side_size", models.PositiveSmallIntegerField()),
                ("formed_at", models.DateTimeField(db_index=True)),
                ("constants", models.JSONField()),
                ("queue", models.JSONField()),
                ("players", models.PositiveIntegerField()),
                ("lobby_count", models.PositiveIntegerField()),
                ("waited", models.PositiveIntegerField()),
                ("mean_gap", models.FloatField(null=True)),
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
            name="WaveLobby",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("band", models.PositiveSmallIntegerField()),
                ("moved_up", models.PositiveSmallIntegerField()),
                ("lowest_level", models.PositiveBigIntegerField(null=True)),
                ("highest_level", models.PositiveBigIntegerField(null=True)),
                ("shapes", models.CharField(max_length=100)),
                ("mirrored", models.BooleanField()),
                ("mean_rating", models.FloatField()),
                ("gap", models.FloatField()),
                (
                    "lobby",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="in_wave",
                        to="matchmaking.lobby",
                    ),
                ),
                (
                    "wave",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="lobbies",
                        to="matchmaking.wave",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="case",
            constraint=models.UniqueConstraint(
                condition=models.Q(("match_id", ""), _negated=True),
                fields=("match_id",),
                name="one_case_per_match",
            ),
        ),
        migrations.AddIndex(
            model_name="healthcell",
            index=models.Index(fields=["analysis", "mode", "day"], name="health_cells_by_day"),
        ),
        migrations.AddIndex(
            model_name="matchwarning",
            index=models.Index(fields=["generation", "match"], name="matchwarning_match"),
        ),
        migrations.AddIndex(
            model_name="matchwarning",
            index=models.Index(fields=["generation", "concern", "match"], name="matchwarning_concern"),
        ),
        migrations.AddConstraint(
            model_name="party",
            constraint=models.UniqueConstraint(fields=("lobby", "position"), name="one_party_per_position"),
        ),
        migrations.AddConstraint(
            model_name="pickupdraft",
            constraint=models.UniqueConstraint(fields=("pickup", "number"), name="one_draft_per_roll"),
        ),
        migrations.AddConstraint(
            model_name="receivedresult",
            constraint=models.UniqueConstraint(
                fields=("claimed_id", "fingerprint"), name="one_row_per_report"
            ),
        ),
        migrations.AddConstraint(
            model_name="signup",
            constraint=models.UniqueConstraint(fields=("pickup", "player"), name="one_sign_up_each"),
        ),
    ]
