from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ratings", "0013_what_imports_add"),
    ]

    operations = [
        migrations.AddField(
            model_name="match",
            name="winners_first",
            field=models.BooleanField(db_default=False),
        ),
    ]
