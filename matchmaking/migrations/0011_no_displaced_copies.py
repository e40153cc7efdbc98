from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("matchmaking", "0010_sources_of_stored_matches")]

    operations = [migrations.RemoveField(model_name="receivedresult", name="displaced")]
