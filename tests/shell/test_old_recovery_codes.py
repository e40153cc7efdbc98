"""Releases stored recovery codes as they are typed."""

import secrets
from importlib import import_module
from pathlib import Path

import pytest
from django.apps import apps
from django.core.management import call_command
from django.db import connection
from django_otp.plugins.otp_static.models import StaticDevice
from django_otp.plugins.otp_totp.models import TOTPDevice

from elefrac_admin.errors import Refusal
from elefrac_admin.staff import two_factor
from elefrac_admin.staff.models import User
from tests.support.history import command

CODES = ["k7mq2xpa", "w4zr6nbd", "e5hy3tcf"]


@pytest.fixture
def owner(transactional_db):
    """An account as a release left it, with the conversion still to come."""
    user = User.objects.create_superuser("owner", has_two_factor=True)
    TOTPDevice.objects.create(user=user, key=secrets.token_hex(20))
    device = StaticDevice.objects.create(user=user)
    for code in CODES:
        device.token_set.create(token=code)
    return user


def convert():
    call_command("migrate", "staff", "0001", fake=True, verbosity=0)
    call_command("migrate", verbosity=0)


def test_they_work_once_after_an_upgrade_that_had_to_be_repeated(owner, settings, tmp_path):
    settings.BACKUP_DIR = tmp_path
    import_module("elefrac_admin.staff.migrations.0002_hashed_recovery_codes").hash_codes(
        apps, connection.schema_editor()
    )
    convert()
    two_factor.check_code(owner, "K7MQ-2XPA")
    with pytest.raises(Refusal, match="used already"):
        two_factor.check_code(owner, CODES[0])


def test_no_copy_stays_in_the_databases_files(owner, settings, tmp_path):
    settings.BACKUP_DIR = tmp_path
    if connection.vendor != "sqlite":
        pytest.skip("PostgreSQL's files are the server's")
    with connection.cursor() as cursor:  # as when a table has grown, and its rows have moved
        cursor.execute("PRAGMA secure_delete = OFF")
        cursor.execute("CREATE TABLE moved AS SELECT token FROM otp_static_statictoken, auth_permission")
        cursor.execute("DROP TABLE moved")
    convert()
    database = Path(connection.settings_dict["NAME"])
    stored = b"".join(path.read_bytes() for path in database.parent.glob(f"{database.name}*"))
    assert [code for code in CODES if code.encode() in stored] == []


def test_an_old_backup_of_the_same_codes_is_no_change(owner, settings, tmp_path):
    settings.BACKUP_DIR = tmp_path
    convert()
    (old_backup,) = tmp_path.glob("before-upgrade-*")
    assert "two-factor login" not in command("restore", old_backup)[1]
    two_factor.check_code(owner, CODES[0])
    command("restore", old_backup)
    assert two_factor.recovery_codes_left(owner) == 2
    two_factor.check_code(owner, CODES[1])
