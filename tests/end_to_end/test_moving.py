import pickle
from pathlib import Path

from django.db import connection

from tests.support.history import command
from tests.support.sites import absent
from tests.support.stored import stored_rows

APPS, EXPORT = ("ratings", "matchmaking", "staff", "axes"), ("export_ratings", "--as-of", "2030-01-01")
# In one process, since each start takes seconds.
FILL_AND_SAVE = f"""
import os, pathlib, pickle
from matchmaking.demo.community import ensure_community
from tests.support.history import command
from tests.support.stored import stored_rows

folder = pathlib.Path(os.environ["FOLDER"])
command("migrate")
ensure_community(players=30, matches=60)
command("void_match", Match.objects.earliest("pk").external_id, "--reason", "Lag – on both sides")
AccessLog.objects.create(username="admin", ip_address="127.0.0.1")  # as a login leaves
command("backup", folder / "saved")
(folder / "expected").write_bytes(pickle.dumps((stored_rows(*{APPS}), command(*{EXPORT})[0])))
"""


def test_a_backup_moves_ratings_cases_and_decisions_from_sqlite_to_postgresql(
    transactional_db, local_site, tmp_path, settings
):
    if connection.vendor != "postgresql":
        absent("postgresql", "set ELEFRAC_TEST_DATABASE_URL")
    settings.BACKUP_DIR = tmp_path / "backups"
    local_site.run(
        "shell", "-c", FILL_AND_SAVE, FOLDER=str(tmp_path), PYTHONPATH=str(Path(__file__).parents[2])
    )
    rows, exported = pickle.loads((tmp_path / "expected").read_bytes())
    for model in (
        "matchmaking.Case",
        "matchmaking.Note",
        "matchmaking.BalanceDecision",
        "ratings.Correction",
    ):
        assert rows[model]

    command("restore", tmp_path / "saved")

    assert [model for model, moved in stored_rows(*APPS).items() if moved != rows[model]] == []
    assert command(*EXPORT)[0] == exported
    # The facts lead to the same ratings here, and new rows get keys of their own.
    command("recalculate")
    assert command(*EXPORT)[0] == exported
