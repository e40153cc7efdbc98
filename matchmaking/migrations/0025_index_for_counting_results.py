import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("matchmaking", "0024_offers_and_messages_have_times"),
        ("ratings", "0019_name_order_and_going_back"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AlterField(
            model_name="receivedresult",
            name="received_at",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.AddIndex(
            model_name="receivedresult",
            index=models.Index(fields=["received_at", "id", "imported_by"], name="result_by_time"),
        ),
    ]
