from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0004_basis_in_every_report"),
    ]

    operations = [
        migrations.AlterField(
            model_name="job",
            name="channel",
            field=models.CharField(
                choices=[
                    ("page", "Dashboard"),
                    ("command", "Command line"),
                    ("api", "A server"),
                    ("automatic", "Automatic"),
                ],
                max_length=16,
            ),
        ),
    ]
