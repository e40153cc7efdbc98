import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import elefrac_admin.db.fields


class Migration(migrations.Migration):
    dependencies = [
        ("matchmaking", "0022_backends"),
        ("ratings", "0019_name_order_and_going_back"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AlterField(
            model_name="pickup",
            name="opened_at",
            field=models.DateTimeField(db_index=True, default=django.utils.timezone.now),
        ),
        migrations.AlterField(
            model_name="receivedresult",
            name="filed_under",
            field=elefrac_admin.db.fields.ExternalIdField(blank=True, max_length=200),
        ),
        migrations.AlterField(
            model_name="receivedresult",
            name="status",
            field=models.CharField(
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
                default="pending",
                max_length=10,
            ),
        ),
        migrations.AddIndex(
            model_name="receivedresult",
            index=models.Index(fields=["status", "received_at"], name="result_by_status_and_time"),
        ),
        migrations.AddIndex(
            model_name="receivedresult",
            index=models.Index(fields=["filed_under", "status"], name="result_by_match"),
        ),
    ]
