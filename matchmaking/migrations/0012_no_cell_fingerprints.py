from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("matchmaking", "0011_no_displaced_copies")]

    operations = [migrations.RemoveField(model_name="healthcell", name="fingerprint")]
