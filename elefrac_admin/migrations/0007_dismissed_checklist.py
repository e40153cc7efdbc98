from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("elefrac_admin", "0006_feature_routes"),
    ]

    operations = [
        migrations.AddField(
            model_name="site",
            name="checklist_is_dismissed",
            field=models.BooleanField(default=False),
        ),
    ]
