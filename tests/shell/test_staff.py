import logging
import secrets
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.apps import apps
from django.test import Client
from django.utils import timezone

from elefrac_admin.audit.models import AuditEntry
from elefrac_admin.staff.models import User
from elefrac_admin.staff.roles import Role
from tests.support.pages import text_of

PASSWORD, NEW_PASSWORD = secrets.token_hex(8), secrets.token_hex(8)


def log_in(password, client=None):
    return (client or Client()).post("/login/", {"username": "helper", "password": password}).status_code


@pytest.fixture
def helper(admin):
    admin.post(
        "/staff/new/",
        {"username": "helper", "role": Role.MODERATOR, "password1": PASSWORD, "password2": PASSWORD},
    )
    return User.objects.get(username="helper")


def test_an_admin_creates_an_account_that_can_log_in(helper):
    assert (helper.role, log_in(PASSWORD)) == (Role.MODERATOR, 302)


def test_a_weak_password_is_refused(admin):
    response = admin.post(
        "/staff/new/", {"username": "x", "role": Role.STAFF, "password1": "1234", "password2": "1234"}
    )
    assert "too short" in text_of(response)


def test_wrong_passwords_lock_the_login_for_a_while(helper):
    assert [log_in("wrong") for _ in range(5)] == [200, 200, 200, 200, 429]
    assert log_in(PASSWORD) == 429
    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=16))
    assert log_in(PASSWORD) == 302


def test_an_unknown_name_is_neither_stored_nor_logged_and_locks_like_any_other(db, client, caplog):
    def attempt(name):
        return client.post("/login/", {"username": name, "password": "helper"}).status_code

    caplog.set_level(logging.DEBUG)
    assert [attempt(PASSWORD) for _ in range(6)] == [200, 200, 200, 200, 429, 429]
    assert attempt(NEW_PASSWORD) == 200
    assert (AccessAttempt.objects.count(), "login failure" in caplog.text) == (2, True)
    stored = repr([list(model._base_manager.values()) for model in apps.get_models()])
    assert PASSWORD not in stored + caplog.text


def test_a_new_password_lifts_a_lockout_and_ends_old_logins(admin, helper):
    old_login = Client()
    log_in(PASSWORD, old_login)
    for _ in range(5):
        log_in("wrong")
    admin.post(
        f"/staff/{helper.pk}/password/", {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}
    )
    assert (log_in(PASSWORD), log_in(NEW_PASSWORD), old_login.get("/").status_code) == (200, 302, 302)


def test_staff_change_their_own_password_and_stay_logged_in(helper, client):
    log_in(PASSWORD, client)
    client.post(
        "/profile/password/",
        {"old_password": PASSWORD, "new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD},
    )
    assert (client.get("/").status_code, log_in(NEW_PASSWORD)) == (200, 302)


def test_taking_access_away_works_at_once(admin, helper, client):
    log_in(PASSWORD, client)
    admin.post(f"/staff/{helper.pk}/", {"role": Role.NONE})
    assert (client.get("/").status_code, log_in(PASSWORD)) == (302, 200)


def test_the_only_admin_cannot_step_down(admin):
    own_page = f"/staff/{User.objects.get().pk}/"
    assert "only admin" in text_of(admin.post(own_page, {"role": Role.STAFF}))
    assert User.objects.get().is_admin


def test_every_action_is_in_the_audit_log(admin, helper):
    admin.post(f"/staff/{helper.pk}/", {"role": Role.STAFF})
    admin.post("/jobs/new/inflate_rd/", {"reason": "Checking the lists"})
    admin.get("/players/?export=csv")
    assert list(AuditEntry.objects.order_by("pk").values_list("user__username", "action", "detail")) == [
        ("admin", "Logged in", ""),
        ("admin", "Created an account", "Role: Moderator"),
        ("admin", "Changed a role", "Moderator to Staff"),
        ("admin", "Started a job", "Checking the lists"),
        ("admin", "Exported a list", "players"),
    ]
    assert "admin Changed a role helper Moderator to Staff" in text_of(admin.get("/audit/?q=role"))
    assert "Checking the lists" in admin.get("/audit/?export=csv").getvalue().decode()
