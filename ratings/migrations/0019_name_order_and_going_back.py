import django.db.models.functions.text
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ratings", "0018_backends"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="player",
            name="player_name",
        ),
        migrations.AddField(
            model_name="ruleset",
            name="was_undone",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddIndex(
            model_name="player",
            index=models.Index(django.db.models.functions.text.Lower("name"), name="player_by_name"),
        ),
    ]
