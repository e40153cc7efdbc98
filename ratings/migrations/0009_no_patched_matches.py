from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("ratings", "0008_match_sources"), ("matchmaking", "0010_sources_of_stored_matches")]

    operations = [
        migrations.RemoveField(model_name="match", name="before_edits"),
        migrations.DeleteModel(name="ImportedChange"),
    ]
