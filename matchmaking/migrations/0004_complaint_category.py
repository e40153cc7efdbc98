from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("matchmaking", "0003_counted_as"),
    ]

    operations = [
        migrations.AddField(
            model_name="note",
            name="category",
            field=models.CharField(
                blank=True,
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
                db_default="",
                max_length=15,
            ),
        ),
    ]
