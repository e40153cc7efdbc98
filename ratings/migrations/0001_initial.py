from decimal import Decimal

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import elefrac_admin.db.fields


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Generation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("cutover", models.DateTimeField(null=True)),
                (
                    "state",
                    models.CharField(
                        choices=[("building", "Building"), ("live", "Live"), ("retired", "Retired")],
                        default="building",
                        max_length=10,
                    ),
                ),
                ("revision", models.BigIntegerField(default=0)),
                ("rewrites", models.BigIntegerField(default=0)),
                ("summarised_until", models.DateField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="KillSettings",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("constants", models.JSONField(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="RuleSet",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100, unique=True)),
                (
                    "model",
                    models.CharField(
                        choices=[("glicko2", "Glicko-2"), ("team_skill", "Team skill")],
                        default="glicko2",
                        max_length=20,
                    ),
                ),
                ("rating", models.JSONField(default=dict)),
                ("balancing", models.JSONField(default=dict)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("frozen", models.BooleanField(default=False)),
                ("went_live_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Season",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200, unique=True)),
                ("first_day", models.DateField()),
                ("last_day", models.DateField()),
                (
                    "rounding_step",
                    models.DecimalField(decimal_places=2, default=Decimal("0.5"), max_digits=3),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StaleKills",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("since", models.DateTimeField()),
            ],
        ),
        migrations.CreateModel(
            name="Weapon",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("folded", models.TextField(unique=True)),
                ("arms_level", models.PositiveSmallIntegerField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Correction",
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
                            ("void", "Void a match"),
                            ("edit", "Edit a match"),
                            ("void_player", "Void a player's matches"),
                            ("merge", "Merge two accounts"),
                            ("adjust", "Adjust a rating"),
                            ("erase", "Erase an identity"),
                            ("kills", "Replace a kill feed"),
                        ],
                        max_length=12,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("proposed", "Proposed"),
                            ("applied", "Applied"),
                            ("undone", "Undone"),
                            ("rejected", "Rejected"),
                        ],
                        default="proposed",
                        max_length=10,
                    ),
                ),
                ("reason", models.TextField()),
                ("proposed_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("applied_at", models.DateTimeField(null=True)),
                (
                    "match_id",
                    elefrac_admin.db.fields.ExternalIdField(blank=True, db_index=True, max_length=200),
                ),
                ("since", models.DateTimeField(null=True)),
                ("until", models.DateTimeField(null=True)),
                ("points", models.FloatField(null=True)),
                ("changes", models.JSONField(default=dict)),
                ("preview", models.JSONField(null=True)),
                ("effect", models.JSONField(null=True)),
                (
                    "proposed_by",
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
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("key", models.TextField()),
                ("date", models.DateField(db_index=True)),
                ("players", models.PositiveIntegerField(null=True)),
                ("deleted", models.BooleanField(default=False)),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("deleted", False)),
                        fields=("date", "key"),
                        name="one_event_per_name_and_date",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="EventVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("replaced_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("name", models.CharField(max_length=200)),
                ("date", models.DateField()),
                ("players", models.PositiveIntegerField(null=True)),
                ("results", models.JSONField()),
                (
                    "event",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="ratings.event",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Match",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("external_id", elefrac_admin.db.fields.ExternalIdField(max_length=200, unique=True)),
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
                ("has_result", models.BooleanField()),
                (
                    "winner",
                    models.PositiveSmallIntegerField(
                        choices=[(0, "Draw"), (1, "Side 1 won"), (2, "Side 2 won")], null=True
                    ),
                ),
                ("pvp_stats", models.BooleanField(default=True)),
                ("voided", models.BooleanField(db_default=False)),
                ("fingerprint", models.CharField(max_length=64)),
                ("before_edits", models.JSONField(null=True)),
            ],
            options={
                "indexes": [
                    models.Index(fields=["played_at", "external_id"], name="match_rating_order"),
                    models.Index(fields=["mode", "id"], name="match_by_mode"),
                    models.Index(fields=["winner", "id"], name="match_by_winner"),
                    models.Index(
                        condition=models.Q(("voided", True)), fields=["voided"], name="match_voided"
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="KillFeed",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("played_at", models.DateTimeField()),
                ("match_fingerprint", models.CharField(max_length=64)),
                ("digest", models.CharField(max_length=64)),
                ("received_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("counts_from", models.DateTimeField()),
                ("in_force", models.BooleanField(default=False)),
                (
                    "correction",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="kill_feed",
                        to="ratings.correction",
                    ),
                ),
                (
                    "match",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="kill_feeds",
                        to="ratings.match",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Player",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("external_id", elefrac_admin.db.fields.ExternalIdField(max_length=200, unique=True)),
                ("name", models.CharField(max_length=200)),
                ("discord_id", models.CharField(blank=True, db_index=True, max_length=200)),
                ("tier", models.CharField(blank=True, max_length=1)),
                ("reported_tier", models.CharField(blank=True, db_default="", max_length=1)),
                ("tombstone", models.CharField(blank=True, db_default="", db_index=True, max_length=64)),
                (
                    "merged_into",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="aliases",
                        to="ratings.player",
                    ),
                ),
                (
                    "staff_account",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="players",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("bot_id", models.CharField(blank=True, max_length=200)),
                ("bot_name", models.CharField(blank=True, max_length=200)),
                ("team", models.PositiveSmallIntegerField(null=True)),
                (
                    "result",
                    models.CharField(
                        blank=True, choices=[("win", "Win"), ("loss", "Loss"), ("draw", "Draw")], max_length=4
                    ),
                ),
                ("party", models.PositiveSmallIntegerField(null=True)),
                ("exiles", models.PositiveIntegerField(null=True)),
                ("assists", models.PositiveIntegerField(null=True)),
                ("times_exiled", models.PositiveIntegerField(null=True)),
                ("damage", models.FloatField(null=True)),
                ("left", models.BooleanField(default=False)),
                ("joined_late", models.BooleanField(default=False)),
                ("placement", models.PositiveIntegerField(null=True)),
                ("player_class", models.CharField(blank=True, max_length=200)),
                (
                    "match",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="participants",
                        to="ratings.match",
                    ),
                ),
                (
                    "account",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ratings.player",
                    ),
                ),
                (
                    "player",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="appearances",
                        to="ratings.player",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Levels",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField()),
                ("mage_rank", models.PositiveBigIntegerField(null=True)),
                ("class_mastery", models.PositiveBigIntegerField(null=True)),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="levels",
                        to="ratings.player",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="KillSkill",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("skill", models.BigIntegerField(db_index=True)),
                ("kills", models.PositiveIntegerField()),
                ("deaths", models.PositiveIntegerField()),
                ("lines", models.PositiveIntegerField()),
                (
                    "player",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="kill_skill",
                        to="ratings.player",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="EventResult",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("faction", models.CharField(max_length=200)),
                ("wins", models.PositiveSmallIntegerField()),
                ("draws", models.PositiveSmallIntegerField()),
                ("losses", models.PositiveSmallIntegerField()),
                (
                    "event",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="results",
                        to="ratings.event",
                    ),
                ),
                (
                    "account",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="event_results",
                        to="ratings.player",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="correction",
            name="dropped",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ratings.player"
            ),
        ),
        migrations.AddField(
            model_name="correction",
            name="player",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="corrections",
                to="ratings.player",
            ),
        ),
        migrations.CreateModel(
            name="PlayerName",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("folded", models.TextField()),
                ("last_seen_at", models.DateTimeField()),
                (
                    "player",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="names",
                        to="ratings.player",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PlayerRating",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("pool", models.CharField(blank=True, db_default="", max_length=20)),
                ("rating", models.FloatField()),
                ("rd", models.FloatField()),
                ("volatility", models.FloatField()),
                ("matches", models.PositiveIntegerField()),
                ("rated_at", models.DateTimeField(null=True)),
                ("listed_rd", models.FloatField()),
                ("provisional", models.BooleanField()),
                ("last_played_at", models.DateTimeField(null=True)),
                ("origin_record", models.JSONField()),
                ("first_rated_at", models.DateTimeField(null=True)),
                ("ledger_ends", models.JSONField()),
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
                    "player",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="ratings",
                        to="ratings.player",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RatingHistory",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("played_at", models.DateTimeField()),
                ("mode", models.CharField(max_length=20)),
                ("lines", models.BinaryField()),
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
        migrations.AddField(
            model_name="generation",
            name="rule_set",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="ratings.ruleset"
            ),
        ),
        migrations.CreateModel(
            name="Period",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("first_day", models.DateField()),
                ("last_day", models.DateField()),
                ("locked_at", models.DateTimeField(null=True)),
                ("frozen", models.JSONField(null=True)),
                (
                    "season",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="periods",
                        to="ratings.season",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StaleMark",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("since", models.DateTimeField(null=True)),
                ("match_key", models.BigIntegerField(null=True)),
                (
                    "generation",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="stale_marks",
                        to="ratings.generation",
                    ),
                ),
                (
                    "player",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="ratings.player",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="TierChange",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
                ("before", models.CharField(blank=True, max_length=1)),
                ("after", models.CharField(blank=True, max_length=1)),
                (
                    "player",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tier_changes",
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
        ),
        migrations.CreateModel(
            name="KillEffect",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("at", models.DateTimeField(db_index=True)),
                (
                    "deed",
                    models.CharField(
                        choices=[
                            ("kill", "Kill"),
                            ("team_kill", "Team kill"),
                            ("suicide", "Suicide"),
                            ("win", "Award for the win"),
                            ("no_killer", "No killer"),
                            ("bot", "By or of a bot"),
                            ("custom", "Custom Match"),
                            ("voided", "Voided"),
                        ],
                        max_length=10,
                    ),
                ),
                ("arms_level", models.PositiveSmallIntegerField(null=True)),
                ("killer_before", models.BigIntegerField(null=True)),
                ("killer_change", models.IntegerField(null=True)),
                ("victim_before", models.BigIntegerField(null=True)),
                ("victim_change", models.IntegerField(null=True)),
                (
                    "match",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ratings.match",
                    ),
                ),
                (
                    "killer",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ratings.player",
                    ),
                ),
                (
                    "victim",
                    models.ForeignKey(
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ratings.player",
                    ),
                ),
                (
                    "weapon",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="ratings.weapon",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Kill",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("killed_at", models.DateTimeField(db_index=True)),
                ("by_bot", models.BooleanField()),
                ("arms_level", models.PositiveSmallIntegerField(null=True)),
                (
                    "feed",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="kills",
                        to="ratings.killfeed",
                    ),
                ),
                (
                    "killer",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ratings.player",
                    ),
                ),
                (
                    "victim",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ratings.player",
                    ),
                ),
                (
                    "weapon",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="ratings.weapon",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="DailyTally",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField()),
                ("mode", models.CharField(max_length=20)),
                ("unrated", models.CharField(blank=True, max_length=20)),
                ("matches", models.PositiveIntegerField()),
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
            ],
            options={
                "indexes": [models.Index(fields=["generation", "day"], name="dailytally_day")],
            },
        ),
        migrations.CreateModel(
            name="DailySnapshot",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField()),
                ("players", models.PositiveIntegerField()),
                ("mean_rating", models.FloatField()),
                ("p10", models.FloatField()),
                ("p25", models.FloatField()),
                ("median", models.FloatField()),
                ("p75", models.FloatField()),
                ("p90", models.FloatField()),
                ("mean_rd", models.FloatField()),
                ("provisional_share", models.FloatField()),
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
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("generation", "day"), name="one_snapshot_per_day")
                ],
            },
        ),
        migrations.CreateModel(
            name="MatchRating",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("played_at", models.DateTimeField()),
                ("day", models.DateField()),
                ("mode", models.CharField(max_length=20)),
                (
                    "unrated",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("voided", "Voided"),
                            ("mode", "Not a rated mode"),
                            ("no_result", "No result yet"),
                            ("no_humans", "A side had no human"),
                            ("before_cutover", "Played before the cutover"),
                        ],
                        max_length=20,
                    ),
                ),
                ("mean_1", models.FloatField(null=True)),
                ("mean_2", models.FloatField(null=True)),
                ("gap", models.FloatField(null=True)),
                ("win_chance", models.FloatField(null=True)),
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
                    models.Index(fields=["generation", "match"], name="matchrating_match"),
                    models.Index(fields=["generation", "played_at"], name="matchrating_time"),
                    models.Index(fields=["generation", "gap"], name="matchrating_gap"),
                    models.Index(fields=["generation", "win_chance"], name="matchrating_chance"),
                    models.Index(
                        condition=models.Q(("unrated__gt", "")),
                        fields=["generation", "unrated"],
                        name="matchrating_unrated",
                    ),
                ],
            },
        ),
        migrations.AddIndex(
            model_name="player",
            index=models.Index(fields=["name"], name="player_name"),
        ),
        migrations.AddIndex(
            model_name="player",
            index=models.Index(
                condition=models.Q(("tier", ""), _negated=True), fields=["tier"], name="player_tiered"
            ),
        ),
        migrations.AddConstraint(
            model_name="eventresult",
            constraint=models.UniqueConstraint(fields=("event", "account"), name="one_result_per_event"),
        ),
        migrations.AddIndex(
            model_name="correction",
            index=models.Index(fields=["state", "kind"], name="correction_in_force"),
        ),
        migrations.AddConstraint(
            model_name="playername",
            constraint=models.UniqueConstraint(fields=("player", "name"), name="one_row_per_name"),
        ),
        migrations.AddIndex(
            model_name="playerrating",
            index=models.Index(
                fields=["generation", "rating", "provisional", "matches"], name="playerrating_rank"
            ),
        ),
        migrations.AddIndex(
            model_name="playerrating",
            index=models.Index(fields=["generation", "last_played_at"], name="playerrating_last_played"),
        ),
        migrations.AddConstraint(
            model_name="playerrating",
            constraint=models.UniqueConstraint(fields=("generation", "player"), name="one_rating_per_player"),
        ),
        migrations.AddIndex(
            model_name="ratinghistory",
            index=models.Index(fields=["generation", "match"], name="ratinghistory_match"),
        ),
        migrations.AddIndex(
            model_name="ratinghistory",
            index=models.Index(fields=["generation", "played_at"], name="history_time"),
        ),
        migrations.AddConstraint(
            model_name="generation",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "live")), fields=("state",), name="one_live_generation"
            ),
        ),
    ]
