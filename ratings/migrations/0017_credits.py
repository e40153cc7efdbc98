from typing import Any

from django.db import migrations, models


def keep_stored_chances(apps: Any, schema_editor: Any) -> None:
    """A release left the short side's credit out of the win chances that it stored, and those stay right."""
    in_use = (
        apps.get_model("ratings.Generation")
        .objects.using(schema_editor.connection.alias)
        .exclude(state="retired")
        .values("rule_set")
    )
    for rule_set in (
        apps.get_model("ratings.RuleSet")
        .objects.using(schema_editor.connection.alias)
        .filter(pk__in=in_use, model="glicko2")
    ):
        if rule_set.balancing.get("short_side_credit"):
            rule_set.credits_move_chance = False
            rule_set.save(update_fields=["credits_move_chance"])


class Migration(migrations.Migration):
    dependencies = [
        ("ratings", "0016_take_back"),
    ]

    operations = [
        migrations.AddField(
            model_name="ruleset",
            name="suggestion",
            field=models.CharField(
                blank=True,
                choices=[("credits", "Credits"), ("fitted", "Fitted")],
                db_default="",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="ruleset",
            name="credits_move_chance",
            field=models.BooleanField(db_default=True, default=True),
        ),
        migrations.RunPython(keep_stored_chances, migrations.RunPython.noop),
    ]
