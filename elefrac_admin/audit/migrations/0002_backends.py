from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("audit", "0001_initial"),
    ]

    operations = [
        migrations.AlterField(
            model_name="auditentry",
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
