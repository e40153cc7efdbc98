from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("matchmaking", "0016_queues_of_stored_pickups")]

    operations = [
        migrations.RemoveField(model_name="pickup", name="queue"),
        migrations.RenameField(model_name="pickup", old_name="in_queue", new_name="queue"),
        migrations.AlterField(
            model_name="pickup",
            name="queue",
            field=models.ForeignKey("matchmaking.queue", models.PROTECT, related_name="pickups"),
        ),
        migrations.AddConstraint(
            model_name="pickup",
            constraint=models.UniqueConstraint(
                condition=models.Q(("state", "open")), fields=("queue",), name="one_open_pickup"
            ),
        ),
    ]
