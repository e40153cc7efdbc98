import pytest
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder

from elefrac_admin.db.schema import migrate, require_current_schema
from elefrac_admin.db.upgrading import all_or_nothing
from elefrac_admin.errors import Refusal
from elefrac_admin.jobs.models import Job
from elefrac_admin.management.commands.migrate import Command


@pytest.mark.parametrize("start", [migrate, require_current_schema])
def test_a_database_from_a_newer_version_is_refused(db, start):
    MigrationRecorder(connection).record_applied("ratings", "9999_later")
    with pytest.raises(Refusal, match="newer version"):
        start()


def test_a_database_from_an_older_version_is_not_upgraded_unasked(db):
    MigrationRecorder(connection).migration_qs.filter(app="matchmaking").exclude(name="0001_initial").delete()
    with pytest.raises(Refusal, match="Run `elefrac-admin migrate`"):
        require_current_schema()


def test_a_migration_can_alter_a_table_that_the_one_before_it_filled(transactional_db):
    command = Command()
    command.verbosity = 0
    with all_or_nothing(), connection.cursor() as cursor:
        Job.objects.create(fresh_preview=Job.objects.create())
        command.migration_progress_callback("apply_success")
        cursor.execute("ALTER TABLE jobs_job ADD COLUMN added integer")
        cursor.execute("SELECT added FROM jobs_job")
        assert cursor.fetchall() == [(None,), (None,)]
        transaction.set_rollback(True)
