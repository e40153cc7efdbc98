"""Who can get in after a restore."""

import secrets
from base64 import b32encode

import pytest
from django.core.management import call_command
from django.test import Client
from django_otp.plugins.otp_static.models import StaticToken
from django_otp.plugins.otp_totp.models import TOTPDevice

from elefrac_admin.audit.models import AuditEntry
from elefrac_admin.audit.services import Actor
from elefrac_admin.errors import Refusal
from elefrac_admin.staff import two_factor
from elefrac_admin.staff.models import User
from elefrac_admin.staff.roles import Role
from elefrac_admin.staff.services import change_role, create_account, set_password
from matchmaking.servers.api_keys import authenticate, create_key, revoke_key
from tests.support.authenticator import code_for
from tests.support.history import command

pytestmark = pytest.mark.django_db(transaction=True)

OPERATOR = Actor.on_command_line()
FIRST, SECOND, THIRD = (secrets.token_hex(8) for _ in range(3))


def restore(path):
    return command("restore", path)[1]


def account(name, role=Role.ADMIN):
    return create_account(OPERATOR, name, FIRST, role)


def takes(name, password):
    return Client().post("/login/", {"username": name, "password": password}).status_code == 302


def set_up_two_factor(user):
    key = secrets.token_hex(20)
    return key, two_factor.set_up(user, key, code_for(b32encode(bytes.fromhex(key)).decode()))


def test_what_was_withdrawn_since_the_backup_stays_withdrawn(back_up):
    _, removed, lowered, leaked = map(account, ["owner", "removed", "lowered", "leaked"])
    raised = account("raised", Role.STAFF)
    (revoked, revoked_secret), (_, good_secret) = (create_key(OPERATOR, name) for name in ("EU", "US"))
    backup = back_up()
    before = backup.read_bytes()

    change_role(OPERATOR, removed, Role.NONE)
    change_role(OPERATOR, lowered, Role.STAFF)
    change_role(OPERATOR, raised, Role.ADMIN)
    set_password(OPERATOR, leaked, SECOND)
    revoke_key(OPERATOR, revoked)
    account("newcomer")
    _, new_secret = create_key(OPERATOR, "Asia")
    first_report = restore(backup)

    assert "are gone: newcomer." in first_report
    assert f"need new ones: Asia (…{new_secret[-4:]})." in first_report
    for report in (first_report, restore(backup)):
        assert "leaked (password), lowered (role: Staff), raised (role: Admin), removed (role: No" in report
        assert f"stay so: EU (…{revoked_secret[-4:]})." in report
        assert "check them" not in report
    assert {user.username: user.role for user in User.objects.all()} == {
        "owner": Role.ADMIN,
        "removed": Role.NONE,
        "lowered": Role.STAFF,
        "leaked": Role.ADMIN,
        "raised": Role.ADMIN,
    }
    assert (takes("removed", FIRST), takes("leaked", FIRST), takes("leaked", SECOND)) == (False, False, True)
    assert (authenticate(revoked_secret), authenticate(good_secret).name) == (None, "US")
    assert backup.read_bytes() == before


def test_two_factor_logins_stay_as_they_are_now(back_up):
    lost, moved, spent, late = map(account, ["lost", "moved", "spent", "late"])
    *_, (spent_key, codes) = map(set_up_two_factor, [lost, moved, spent])
    backup = back_up()

    two_factor.reset(OPERATOR, lost)
    (moved_key, _), (late_key, _) = map(set_up_two_factor, [moved, late])
    two_factor.check_code(spent, codes[0])
    two_factor.set_required(late, True)
    restore(backup)

    keys = {"moved": moved_key, "spent": spent_key, "late": late_key}
    assert dict(TOTPDevice.objects.values_list("user__username", "key")) == keys
    assert {user.username for user in User.objects.filter(has_two_factor=True)} == keys.keys()
    assert (StaticToken.objects.count(), two_factor.is_required()) == (29, True)
    two_factor.check_code(spent, codes[1])
    with pytest.raises(Refusal, match="used already"):
        two_factor.check_code(spent, codes[0])


def test_a_site_that_knows_no_better_lists_what_is_live_again(back_up):
    account("owner")
    account("helper", Role.MODERATOR)
    account("removed", Role.NONE)
    _, secret = create_key(OPERATOR, "EU")
    revoke_key(OPERATOR, create_key(OPERATOR, "US")[0])
    backup = back_up()
    call_command("flush", interactive=False)
    create_account(OPERATOR, "owner", SECOND, Role.STAFF)

    report = restore(backup)
    assert "so check them: helper (Moderator), owner (Admin)." in report
    assert f"so check them: EU (…{secret[-4:]})." in report
    assert (takes("owner", FIRST), authenticate(secret).name) == (True, "EU")


def test_a_stale_site_does_not_put_its_old_password_into_a_newer_backup(back_up):
    owner = account("owner")
    old_hash = owner.password
    set_password(OPERATOR, owner, SECOND)
    backup = back_up()
    User.objects.update(password=old_hash)
    AuditEntry.objects.filter(action="Set a password").delete()
    for _ in range(5):  # a lockout is audited, but is no change
        takes("owner", "wrong")

    assert "so check them: owner (Admin)." in restore(backup)
    assert (takes("owner", FIRST), takes("owner", SECOND)) == (False, True)


def test_the_latest_password_survives_one_restore_after_another(back_up):
    owner, backups = account("owner"), []
    for password in (SECOND, THIRD):
        backups.append(back_up())
        set_password(OPERATOR, owner, password)
    for backup in backups:
        restore(backup)
    assert [takes("owner", password) for password in (FIRST, SECOND, THIRD)] == [False, False, True]


def test_so_does_a_role_that_was_given_and_taken_away_again(back_up):
    helper, backups = account("helper", Role.STAFF), []
    for role in (Role.MODERATOR, Role.STAFF):
        backups.append(back_up())
        change_role(OPERATOR, helper, role)
    for backup in backups:
        restore(backup)
    assert User.objects.get().role == Role.STAFF


def test_a_restore_that_leaves_no_admin_says_how_to_make_one(back_up):
    founder = account("founder")
    backup = back_up()
    account("successor")
    change_role(OPERATOR, founder, Role.NONE)
    assert "There is no admin now. Create one with: elefrac-admin createsuperuser" in restore(backup)
