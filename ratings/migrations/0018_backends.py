from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ratings", "0017_credits"),
    ]

    operations = [
        migrations.AddField(
            model_name="generation",
            name="departures",
            field=models.BigIntegerField(db_default=0, default=0),
        ),
        migrations.AddField(
            model_name="participant",
            name="rating_after",
            field=models.FloatField(null=True),
        ),
        migrations.AddIndex(
            model_name="participant",
            index=models.Index(
                condition=models.Q(("rating_after__isnull", False)), fields=["match"], name="line_to_compare"
            ),
        ),
        migrations.AddIndex(
            model_name="playerrating",
            index=models.Index(fields=["generation", "id"], name="playerrating_as_written"),
        ),
    ]
