from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("ratings", "0007_erased_labels")]

    operations = [
        migrations.AddConstraint(
            model_name="playername",
            constraint=models.UniqueConstraint(
                fields=("player", "name", "imported_by"), name="one_row_per_name_and_import"
            ),
        ),
        migrations.RemoveConstraint(model_name="playername", name="one_row_per_name"),
        migrations.AddField(
            model_name="matchimport",
            name="digest",
            field=models.CharField(blank=True, db_default="", max_length=64),
        ),
        migrations.AlterField(
            model_name="correction",
            name="kind",
            field=models.CharField(
                choices=[
                    ("void", "Void a match"),
                    ("edit", "Edit a match"),
                    ("void_player", "Void a player's matches"),
                    ("merge", "Merge two accounts"),
                    ("adjust", "Adjust a rating"),
                    ("erase", "Erase an identity"),
                    ("kills", "Replace a kill feed"),
                    ("carry", "Carry ratings over"),
                    ("withdraw", "Undo an import"),
                    ("rework", "Work a match out again"),
                ],
                max_length=12,
            ),
        ),
    ]
