from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("ratings", "0015_chosen_names_and_strays"),
    ]

    operations = [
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
                    ("take_back", "Take back a result"),
                ],
                max_length=12,
            ),
        ),
    ]
