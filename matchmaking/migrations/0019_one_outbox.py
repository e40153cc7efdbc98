from django.db import migrations, models

KINDS = [
    ("news", "News"),
    ("sign_ups", "Sign Ups"),
    ("ready_check", "Ready Check"),
    ("game", "Game"),
    ("offer", "Offer"),
    ("reply", "Reply"),
    ("answer", "Answer"),
]


class Migration(migrations.Migration):
    dependencies = [("matchmaking", "0018_ready_checks_and_bans")]

    operations = [
        migrations.RenameModel(old_name="WebhookMessage", new_name="OutgoingMessage"),
        migrations.RenameModel(old_name="WebhookFailure", new_name="DeliveryFailure"),
        migrations.AddField(
            model_name="outgoingmessage",
            name="destination",
            field=models.CharField(default="webhook", max_length=60),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="outgoingmessage",
            name="kind",
            field=models.CharField(choices=KINDS, default="news", max_length=12),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="deliveryfailure",
            name="destination",
            field=models.CharField(default="webhook", max_length=60, unique=True),
            preserve_default=False,
        ),
    ]
