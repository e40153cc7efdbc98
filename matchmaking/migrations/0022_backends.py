from typing import Any

import django.utils.timezone
from django.conf import settings
from django.db import migrations, models
from django.db.models.functions import Coalesce

import matchmaking.models.servers


def name_the_makers(apps: Any, schema_editor: Any) -> None:
    """Until now, sides came from the balancer if they had a decision record, and else from a tier draft."""
    lobby, party, decision, change = (
        apps.get_model("matchmaking", name).objects.using(schema_editor.connection.alias)
        for name in ("Lobby", "Party", "BalanceDecision", "LobbyChange")
    )
    its = {"lobby": models.OuterRef("pk")}
    rerolls = change.filter(kind="reroll", reason="", **its).order_by("-pk")
    by_last_reroll = rerolls.values(
        maker=models.Case(
            models.When(record__isnull=True, then=models.Value("tier_draft")),
            default=models.Value("balancer"),
        )
    )
    as_formed = models.Case(
        models.When(models.Exists(decision.filter(**its)), then=models.Value("balancer")),
        models.When(models.Exists(party.filter(team__isnull=False, **its)), then=models.Value("tier_draft")),
        default=models.Value("unknown"),
    )
    lobby.update(maker=Coalesce(models.Subquery(by_last_reroll[:1]), as_formed))


class Migration(migrations.Migration):
    dependencies = [
        ("matchmaking", "0021_advantages"),
        ("ratings", "0018_backends"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="RatingsCursor",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("token", models.CharField(max_length=32, unique=True)),
                ("basis", models.CharField(max_length=64)),
                ("position", models.BigIntegerField(db_index=True)),
                ("made_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.AddField(
            model_name="analysis",
            name="backend",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="apikey",
            name="powers",
            field=models.JSONField(
                db_default=["results", "teams", "players"], default=matchmaking.models.servers.usual_powers
            ),
        ),
        migrations.AddField(
            model_name="apikey",
            name="read_ratings_on",
            field=models.DateField(null=True),
        ),
        migrations.AddField(
            model_name="healthcell",
            name="maker",
            field=models.CharField(
                choices=[
                    ("balancer", "The balancer"),
                    ("tier_draft", "A tier draft"),
                    ("staff", "Staff"),
                    ("elsewhere", "Another matchmaker"),
                    ("unknown", "Nobody known"),
                ],
                db_default="unknown",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="lobby",
            name="maker",
            field=models.CharField(
                choices=[
                    ("balancer", "The balancer"),
                    ("tier_draft", "A tier draft"),
                    ("staff", "Staff"),
                    ("elsewhere", "Another matchmaker"),
                    ("unknown", "Nobody known"),
                ],
                db_default="unknown",
                db_index=True,
                default="unknown",
                max_length=10,
            ),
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
                    ("sides_sent", "Sides Sent"),
                    ("cancel", "Cancel"),
                    ("result", "Result"),
                    ("take_back", "Take Back"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddIndex(
            model_name="receivedresult",
            index=models.Index(
                condition=models.Q(("entered_by__isnull", False)),
                fields=["filed_under"],
                name="result_by_hand",
            ),
        ),
        migrations.RunPython(name_the_makers, migrations.RunPython.noop),
    ]
