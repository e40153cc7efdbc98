import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from elefrac_admin.db.schema import migrate, require_current_schema
from elefrac_admin.errors import Refusal


@pytest.mark.parametrize("start", [migrate, require_current_schema])
def test_a_database_from_a_newer_version_is_refused(db, start):
    MigrationRecorder(connection).record_applied("ratings", "9999_later")
    with pytest.raises(Refusal, match="newer version"):
        start()


def test_a_database_from_an_older_version_is_not_upgraded_unasked(db):
    MigrationRecorder(connection).migration_qs.filter(app="matchmaking").exclude(name="0001_initial").delete()
    with pytest.raises(Refusal, match="Run `elefrac-admin migrate`"):
        require_current_schema()
