import csv

import pytest
from django.core.management import CommandError
from django.test import Client

from elefrac_admin.audit.models import AuditEntry
from elefrac_admin.staff.models import User
from elefrac_admin.staff.roles import Role
from tests.support.history import command
from tests.support.pages import listed

NEW_PASSWORD = dict.fromkeys(["new_password1", "new_password2"], "correct horse battery")


def test_letting_an_account_back_in_does_not_revive_its_logins(admin, staff):
    address = f"/staff/{User.objects.get(username='staff').pk}/"
    for role in (Role.NONE, Role.STAFF):
        admin.post(address, {"role": role.value})
    assert staff.get("/").status_code == 302


def test_an_admin_needs_their_own_password_to_change_their_own_login(admin):
    User.objects.update(has_two_factor=True)
    me = User.objects.get()
    assert admin.post(f"/staff/{me.pk}/password/", NEW_PASSWORD).url == "/profile/password/"
    assert admin.post(f"/staff/{me.pk}/reset-two-factor/").url == "/profile/two-factor/off/"
    assert User.objects.values_list("password", "has_two_factor").get() == (me.password, True)


def test_one_command_lets_a_locked_out_admin_in(admin):
    User.objects.update(has_two_factor=True, is_active=False)
    browser = Client()
    for _ in range(5):
        locked = browser.post("/login/", {"username": "admin", "password": "wrong"})
    assert locked.status_code == 429

    password = command("recover_admin", "admin")[0].strip()
    browser.post("/login/", {"username": "admin", "password": password})
    assert browser.get("/staff/").status_code == 200
    assert AuditEntry.objects.get(action="Recovered an admin's account").channel == "command"
    with pytest.raises(CommandError, match="The admins are: admin"):
        command("recover_admin", "Admin2")


def test_the_audit_log_finds_and_exports_what_its_subject_column_shows(server, staff):
    command("seed_accounts", "--before", "2026-03-05")
    command("seed_accounts", "--clear")
    assert listed(staff.get("/audit/", {"q": "eu 1"}), str) == ["Created an API key"]
    assert listed(staff.get("/audit/", {"q": "Seed"}), lambda entry: entry.detail) == [
        "Cutover: none.",
        "Cutover: 2026-03-05 00:00:00 UTC.",
    ]
    file = staff.get("/audit/", {"q": "EU 1", "export": "csv"}).getvalue().decode("utf-8-sig")
    assert [row["subject_name"] for row in csv.DictReader(file.splitlines())] == ["EU 1"]
