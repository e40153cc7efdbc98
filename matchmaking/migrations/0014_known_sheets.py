import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("matchmaking", "0013_comparisons_of_format_1"),
        ("ratings", "0014_winners_first"),
    ]

    operations = [
        migrations.CreateModel(
            name="KnownName",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sheet", models.CharField(max_length=64)),
                ("typed", models.BigIntegerField()),
                ("account_key", models.BigIntegerField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("sheet", "typed"), name="one_account_per_typed_name")
                ],
            },
        ),
        migrations.CreateModel(
            name="KnownRow",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("sheet", models.CharField(max_length=64)),
                ("typed", models.BigIntegerField()),
                ("reading", models.BigIntegerField()),
                ("outcome", models.BigIntegerField()),
                ("stem", models.CharField(max_length=40)),
                (
                    "match",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="ratings.match"
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("sheet", "match"), name="one_row_per_sheet_and_match")
                ],
            },
        ),
    ]
