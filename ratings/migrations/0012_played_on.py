from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ratings", "0011_replay_job")]

    operations = [
        migrations.AddField(model_name="match", name="played_on", field=models.DateField(null=True)),
        migrations.AddIndex(
            model_name="match",
            index=models.Index(
                fields=["played_on"], condition=models.Q(played_on__isnull=False), name="match_by_day"
            ),
        ),
    ]
