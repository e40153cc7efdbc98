from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("matchmaking", "0002_flawed_results"),
    ]

    operations = [
        migrations.AddField(
            model_name="receivedresult",
            name="counted_as",
            field=models.CharField(
                blank=True,
                choices=[
                    ("pending", "Not filed yet"),
                    ("accepted", "Accepted"),
                    ("duplicate", "Duplicate"),
                    ("refiled", "Refiled"),
                    ("held", "Held"),
                    ("filed", "Filed by an admin"),
                    ("discarded", "Discarded"),
                    ("mended", "Mended"),
                ],
                db_default="",
                max_length=10,
            ),
        ),
    ]
