from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ratings", "0014_winners_first"),
    ]

    operations = [
        migrations.AddField(
            model_name="player",
            name="is_stray",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="player",
            name="name_is_chosen",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="playername",
            name="by_staff",
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
