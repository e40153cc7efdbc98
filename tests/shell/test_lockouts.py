"""Guessing is limited, and cannot keep staff out of a browser that they have used before."""

import secrets
from copy import deepcopy

import pytest
from axes.models import AccessAttempt
from django.core.management import call_command
from django.test import Client

from elefrac_admin.audit.models import AuditEntry
from elefrac_admin.audit.services import Actor
from elefrac_admin.staff.models import User
from elefrac_admin.staff.roles import Role
from elefrac_admin.staff.services import change_role, create_account, set_password
from tests.support.history import command

OPERATOR = Actor.on_command_line()
PASSWORD, NEW_PASSWORD = secrets.token_hex(8), secrets.token_hex(8)
LET_IN, WRONG, LOCKED = 302, 200, 429
FIVE_GUESSES = [WRONG] * 4 + [LOCKED]


def log_in(browser, password=PASSWORD, name="owner"):
    return browser.post("/login/", {"username": name, "password": password}).status_code


def guess(browser=None, times=5, name="owner"):
    return [log_in(browser or Client(), "wrong", name) for _ in range(times)]


def used_browser(name="owner"):
    browser = Client()
    assert log_in(browser, name=name) == LET_IN
    browser.post("/logout/")
    return browser


@pytest.fixture(autouse=True)
def owner(db):
    create_account(OPERATOR, "colleague", PASSWORD, Role.ADMIN)
    return create_account(OPERATOR, "owner", PASSWORD, Role.ADMIN)


def test_a_stranger_locks_out_only_new_browsers_and_gains_nothing_from_a_login():
    laptop = used_browser()
    assert guess() == FIVE_GUESSES
    assert (log_in(Client()), log_in(laptop), log_in(Client())) == (LOCKED, LET_IN, LOCKED)


def test_each_used_browser_has_a_limit_of_its_own(clock):
    stolen, laptop = used_browser(), used_browser()
    assert guess(stolen) == FIVE_GUESSES
    assert (log_in(stolen), log_in(laptop), log_in(Client())) == (LOCKED, LET_IN, LET_IN)
    clock.move(minutes=16)
    assert log_in(stolen) == LET_IN


def test_a_cookie_counts_for_its_own_account_alone_and_only_unchanged(owner):
    def own_cookie(browser):
        (cookie,) = (cookie for name, cookie in browser.cookies.items() if "known" in name)
        return cookie

    colleagues, changed = used_browser("colleague"), used_browser()
    cookie = own_cookie(changed)
    assert cookie["httponly"]
    colleagues.cookies[cookie.key] = own_cookie(colleagues).value
    changed.cookies[cookie.key] = "x" + cookie.value[1:]
    guess()
    assert (log_in(colleagues), log_in(changed)) == (LOCKED, LOCKED)


def test_two_people_can_share_a_browser():
    shared = used_browser()
    log_in(shared, name="colleague")
    shared.post("/logout/")
    guess()
    assert log_in(shared) == LET_IN


def test_a_password_without_its_code_does_not_make_a_browser_known():
    User.objects.update(has_two_factor=True)
    browser = Client()
    log_in(browser)
    browser.get("/login/code/")
    guess()
    assert log_in(browser) == LOCKED


def test_after_a_new_password_a_thiefs_browsers_share_one_limit():
    thiefs, laptop = [used_browser() for _ in range(5)], Client()
    log_in(laptop)
    new = {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}
    laptop.post("/profile/password/", new | {"old_password": PASSWORD})
    laptop.post("/logout/")
    assert [log_in(browser, "wrong") for browser in thiefs] == FIVE_GUESSES
    guess()
    assert log_in(laptop, NEW_PASSWORD) == LET_IN


def test_a_recovered_admin_gets_in_while_the_guessing_goes_on():
    laptop = used_browser()
    guess(laptop)
    password = command("recover_admin", "owner")[0].strip()
    guess()
    assert log_in(laptop, password) == LET_IN


def test_a_new_password_lifts_the_lock_on_used_browsers_too(owner):
    laptop = used_browser()
    set_password(OPERATOR, owner, NEW_PASSWORD)
    assert guess(laptop) == FIVE_GUESSES
    set_password(OPERATOR, owner, PASSWORD)
    assert log_in(laptop) == LET_IN


def test_taking_access_away_takes_the_browsers_own_limits_away(owner):
    browsers = [used_browser() for _ in range(5)]
    change_role(OPERATOR, owner, Role.NONE)
    guess()
    assert log_in(browsers[0]) == LOCKED
    change_role(OPERATOR, owner, Role.ADMIN)
    assert [log_in(browser, "wrong") for browser in browsers] == FIVE_GUESSES


def test_a_restore_keeps_a_browser_known_but_not_to_a_namesake(transactional_db, settings, tmp_path):
    settings.BACKUP_DIR = tmp_path
    command("backup", tmp_path / "saved")
    laptop = used_browser()
    command("restore", tmp_path / "saved")
    guess()
    assert log_in(deepcopy(laptop)) == LET_IN

    key = User.objects.get(username="owner").pk
    call_command("flush", interactive=False)
    User.objects.create_superuser("owner", password=PASSWORD, pk=key)
    guess()
    assert log_in(laptop) == LOCKED


def test_a_lockout_is_audited_once_a_day(clock):
    refusals = AuditEntry.objects.filter(action="Refused a locked login")
    for _ in range(3):
        assert guess(times=8) == FIVE_GUESSES + [LOCKED] * 3
        clock.move(minutes=16)
    assert refusals.count() == 1
    clock.move(days=1)
    guess()
    assert refusals.count() == 2


def test_many_names_neither_fill_the_table_nor_push_a_lock_out(monkeypatch):
    monkeypatch.setattr("elefrac_admin.staff.login_attempts.UNKNOWN_NAMES_KEPT", 10, raising=False)
    guess()
    audited = AuditEntry.objects.count()
    for number in range(30):
        guess(times=1, name=f"name{number}")
    assert AccessAttempt.objects.count() <= 12  # with the owner's row, and that of the latest try
    assert (log_in(Client()), AuditEntry.objects.count()) == (LOCKED, audited)


def test_setting_the_clock_back_neither_lifts_a_lock_nor_lengthens_it(clock):
    guess()
    clock.move(hours=-1)
    assert log_in(Client()) == LOCKED
    clock.move(minutes=16)
    assert log_in(Client()) == LET_IN
