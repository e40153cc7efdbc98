import json
from collections import Counter

from django.db import connection

from tests.support.history import command
from tests.support.sites import absent

AS_OF = "2030-01-01"
# In one process, since each start takes seconds.
FILL_AND_SAVE = """
from pathlib import Path
from django.core.management import call_command
from matchmaking.services.demo import ensure_community

call_command("migrate", verbosity=0)
ensure_community(players=30, matches=80)
call_command("void_match", Match.objects.earliest("pk").external_id, "--reason", "Lag, said Zoë")
call_command("backup", "{folder}/saved")
call_command("dumpdata", "ratings", "matchmaking", "staff", output="{folder}/rows.json")
with Path("{folder}/ratings.csv").open("w", newline="") as file:
    call_command("export_ratings", "--as-of", "{as_of}", stdout=file)
"""


def test_a_backup_moves_ratings_cases_and_decisions_from_sqlite_to_postgresql(
    transactional_db, local_site, tmp_path, settings
):
    if connection.vendor != "postgresql":
        absent("postgresql", "set ELEFRAC_TEST_DATABASE_URL")
    settings.BACKUP_DIR = tmp_path / "backups"
    local_site.evaluate(FILL_AND_SAVE.format(folder=tmp_path, as_of=AS_OF))
    before = json.loads((tmp_path / "rows.json").read_text())
    rows = Counter(row["model"] for row in before)
    assert all(
        rows[f"matchmaking.{model}"] for model in ("case", "note", "balancedecision", "receivedresult")
    )
    assert all(rows[f"ratings.{model}"] for model in ("correction", "match"))

    command("restore", tmp_path / "saved")

    assert json.loads(command("dumpdata", "ratings", "matchmaking", "staff")[0]) == before
    exported = (tmp_path / "ratings.csv").read_bytes().decode()
    assert command("export_ratings", "--as-of", AS_OF)[0] == exported
    # The facts lead to the same ratings here, and new rows get keys of their own.
    assert "0 of 30 players moved" in command("recalculate")[1]
    assert command("export_ratings", "--as-of", AS_OF)[0] == exported
