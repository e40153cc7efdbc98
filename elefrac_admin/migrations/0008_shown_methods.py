from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("elefrac_admin", "0007_dismissed_checklist"),
    ]

    operations = [
        migrations.AddField(
            model_name="site",
            name="shown_methods",
            field=models.JSONField(default=list),
        ),
    ]
