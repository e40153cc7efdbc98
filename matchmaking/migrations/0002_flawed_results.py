import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("matchmaking", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="receivedresult",
            name="flaws",
            field=models.JSONField(db_default=[], default=list),
        ),
        migrations.AddField(
            model_name="receivedresult",
            name="mended_as",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="mended_from",
                to="matchmaking.receivedresult",
            ),
        ),
        migrations.AddField(
            model_name="receivedresult",
            name="warnings",
            field=models.JSONField(db_default=[], default=list),
        ),
        migrations.AlterField(
            model_name="receivedresult",
            name="hold",
            field=models.CharField(
                blank=True,
                choices=[
                    ("no_fit", "Does not fit its lobby"),
                    ("ambiguous", "Could belong to more than one match"),
                    ("conflict", "Its match has a different result"),
                    ("shared_id", "Shares its id with another game"),
                    ("undone", "Put back by an admin"),
                    ("merged", "Holds two accounts that were merged"),
                    ("corrected", "Its match has been edited by hand"),
                    ("flawed", "Has a flaw to mend"),
                    ("future", "Dated in the future"),
                    ("repeat", "Repeats a stored game"),
                    ("rounded_id", "Holds a rounded id"),
                ],
                max_length=10,
            ),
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
                db_index=True,
                default="pending",
                max_length=10,
            ),
        ),
    ]
