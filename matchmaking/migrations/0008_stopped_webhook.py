from typing import Any

from django.db import migrations, models


def forget_the_pause(apps: Any, editor: Any) -> None:
    """A pause was kept as an announcement. A webhook that still wants one asks for it again."""
    announcements = apps.get_model("matchmaking", "Announcement").objects.using(editor.connection.alias)
    announcements.filter(event="pause").delete()


class Migration(migrations.Migration):
    dependencies = [
        ("matchmaking", "0007_scores_and_advice"),
    ]

    operations = [
        migrations.CreateModel(
            name="WebhookFailure",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("address_digest", models.CharField(max_length=64)),
                ("at", models.DateTimeField()),
                ("cause", models.CharField(max_length=200)),
                ("is_final", models.BooleanField(default=False)),
                ("pause_seconds", models.FloatField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="WebhookMessage",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                ("at", models.DateTimeField()),
            ],
        ),
        migrations.RunPython(forget_the_pause),
    ]
