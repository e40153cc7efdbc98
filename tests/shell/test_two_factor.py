import re
import secrets
import time
from base64 import b32encode
from datetime import timedelta

import pytest
from django.apps import apps
from django.contrib.sessions.models import Session
from django.core.management import CommandError
from django.test import Client
from django.utils import timezone
from django_otp.plugins.otp_static.models import StaticToken
from django_otp.plugins.otp_totp.models import TOTPDevice

from elefrac_admin.audit.models import AuditEntry
from elefrac_admin.audit.services import Actor
from elefrac_admin.models import SentForm
from elefrac_admin.staff.models import User
from elefrac_admin.staff.roles import Role
from elefrac_admin.staff.services import create_account
from tests.shell.test_access import ROUTES
from tests.support.authenticator import code_for
from tests.support.history import command
from tests.support.markup import assert_no_inline_script, filled_in
from tests.support.pages import text_of
from tests.support.stored import stored_rows
from tests.support.threads import together

PASSWORD = secrets.token_hex(8)
NO_CODE = "12345x"


class Member:
    """An account, with a browser that is logged in and a phone."""

    def __init__(self, name, role):
        self.name, self.pk = name, create_account(Actor.automatic(), name, PASSWORD, role).pk
        self.browser = self.give_password()

    def give_password(self, **more):
        browser = Client()
        browser.last = browser.post("/login/", {"username": self.name, "password": PASSWORD, **more})
        return browser

    def set_up(self, **wrong):
        self.key = self.browser.get("/profile/two-factor/").context["offer"]["key"]
        form = {"code": code_for(self.key), "password": PASSWORD} | wrong
        response = self.browser.post("/profile/two-factor/", form)
        self.recovery_codes = response.context.get("codes")
        return response

    def next_code(self):
        return code_for(self.key, time.time() + 30)

    def can_log_in_with(self, code):
        browser = self.give_password()
        browser.post("/login/code/", {"code": code})
        return is_logged_in(browser)


def is_logged_in(browser):
    return browser.get("/profile/").status_code == 200


def logged():
    return list(AuditEntry.objects.order_by("pk").values_list("action", flat=True))


@pytest.fixture(autouse=True)
def quick_hashes(monkeypatch):
    monkeypatch.setattr("elefrac_admin.staff.two_factor.SCRYPT_COST", 2, raising=False)


@pytest.fixture
def plain(db):
    return Member("plain", Role.STAFF)


@pytest.fixture
def guarded(db):
    member = Member("guarded", Role.ADMIN)
    member.set_up()
    return member


def require(admin):
    return admin.browser.post("/staff/login-policy/", {"requires_two_factor": "on"})


@pytest.mark.parametrize(("at", "code"), [(59, "287082"), (1111111109, "081804"), (1234567890, "005924")])
def test_the_codes_are_those_of_rfc_6238(guarded, monkeypatch, at, code):
    secret = b"12345678901234567890"  # appendix B, whose codes end in these six digits
    TOTPDevice.objects.update(key=secret.hex(), last_t=-1)
    monkeypatch.setattr(time, "time", lambda: at)
    assert code_for(b32encode(secret).decode()) == code
    assert guarded.can_log_in_with(f"{code[:3]} {code[3:]}")


def test_the_code_leads_to_the_page_that_was_asked_for_but_not_to_another_site(guarded):
    for asked, reached in [("/audit/", "/audit/"), ("https://elsewhere.example/", "/")]:
        browser = guarded.give_password(next=asked)
        assert browser.last.url == "/login/code/"
        assert browser.post("/login/code/", {"code": guarded.recovery_codes.pop()}).url == reached


def test_nothing_is_reachable_between_password_and_code(guarded, plain):
    require(guarded)
    assert_no_inline_script(Client().get("/login/"))
    for browser, step in [(guarded.give_password(), "code"), (plain.give_password(), "set-up")]:
        for route in ROUTES:
            address = "/" + route.replace("<int:pk>", "1").replace("<slug:kind>", "backup")
            for send in (browser.get, browser.post):
                assert send(address).url.startswith("/login/?next="), route
        assert_no_inline_script(page := browser.get(f"/login/{step}/"))
        assert page.status_code == 200


def test_a_password_alone_cannot_set_up_another_app(guarded):
    require(guarded)
    browser = guarded.give_password()
    assert browser.get("/login/set-up/").url == browser.post("/login/set-up/").url == "/login/"


def test_a_code_alone_is_nothing(guarded, client):
    assert client.post("/login/code/", {"code": guarded.next_code()}).url == "/login/"
    assert not is_logged_in(client)


def test_the_second_step_expires(guarded, monkeypatch):
    browser, later = guarded.give_password(), time.time() + 16 * 60
    monkeypatch.setattr(time, "time", lambda: later)
    assert browser.post("/login/code/", {"code": guarded.next_code()}).url == "/login/"


@pytest.mark.parametrize("change", [{"password": "another"}, {"is_active": False}])
def test_the_second_step_ends_with_the_password_or_the_account(guarded, change):
    browser = guarded.give_password()
    User.objects.update(**change)
    assert browser.post("/login/code/", {"code": guarded.next_code()}).url == "/login/"


def test_a_code_works_once(guarded):
    for code in (guarded.next_code(), guarded.recovery_codes[0].upper()):
        assert [guarded.can_log_in_with(code) for _ in range(2)] == [True, False]
    assert "9 recovery codes left" in text_of(guarded.browser.get("/profile/"))


def test_a_recovery_code_works_once_from_two_tabs_at_once(transactional_db, guarded):
    tabs, form = [guarded.give_password() for _ in range(2)], {"code": guarded.recovery_codes[0]}
    together(*(lambda tab=tab: tab.post("/login/code/", form) for tab in tabs))
    assert sorted(map(is_logged_in, tabs)) == [False, True]


def test_recovery_codes_are_stored_nowhere_and_a_hash_is_no_code(
    transactional_db, guarded, settings, tmp_path
):
    settings.OTP_TOTP_THROTTLE_FACTOR = settings.OTP_STATIC_THROTTLE_FACTOR = 0
    address = "/profile/two-factor/codes/"
    form = filled_in(guarded.browser.get(address), password=PASSWORD)
    codes = guarded.browser.post(address, form).context["codes"]
    browser = guarded.give_password()
    browser.post("/login/code/", filled_in(browser.get("/login/code/"), code=codes[0]))
    assert is_logged_in(browser)
    command("backup", tmp_path / "saved")

    tables = stored_rows(*(app.label for app in apps.get_app_configs()))
    sessions = [session.get_decoded() for session in Session.objects.all()]
    answers = b"".join(SentForm.objects.values_list("answer", flat=True))
    stored = repr([tables, sessions]).encode() + answers + (tmp_path / "saved").read_bytes()
    assert [code for code in codes if re.search(code.replace("-", "-?").encode(), stored)] == []
    assert not guarded.can_log_in_with(StaticToken.objects.first().token)


def test_setting_the_clock_back_lengthens_neither_a_pause_nor_the_second_step(guarded, clock):
    waiting = guarded.give_password()
    assert not guarded.can_log_in_with("0000-0000")
    clock.move(hours=-1)
    answer = guarded.give_password().post("/login/code/", {"code": guarded.recovery_codes[0]})
    assert "minutes" not in text_of(answer)
    clock.move(minutes=16)
    assert waiting.post("/login/code/", {"code": guarded.recovery_codes[1]}).url == "/login/"
    assert guarded.can_log_in_with(guarded.recovery_codes[2])


def test_an_old_code_is_refused(guarded):
    TOTPDevice.objects.update(last_t=-1)
    assert not guarded.can_log_in_with(code_for(guarded.key, time.time() - 90))


def test_each_wrong_code_doubles_a_pause_that_a_new_login_does_not_lift(guarded, monkeypatch):
    now = timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now)
    for pause in (1, 2, 4, 8):
        assert not guarded.can_log_in_with(NO_CODE)
        answer = guarded.give_password().post("/login/code/", {"code": guarded.next_code()})
        assert f"Try again in {pause} s" in text_of(answer)
        now += timedelta(seconds=pause)
    assert guarded.can_log_in_with(guarded.next_code())


def test_wrong_recovery_codes_are_throttled_until_a_new_password(guarded, monkeypatch):
    now = timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now)
    assert not guarded.can_log_in_with("0000-0000")
    assert not guarded.can_log_in_with(guarded.recovery_codes[0])
    colleague = Member("colleague", Role.ADMIN).browser
    colleague.post(f"/staff/{guarded.pk}/password/", {f"new_password{n}": PASSWORD for n in (1, 2)})
    assert guarded.can_log_in_with(guarded.recovery_codes[0])


def test_guesses_at_the_same_instant_get_one_try(transactional_db, guarded, settings):
    settings.OTP_TOTP_THROTTLE_FACTOR = 600
    browsers = [guarded.give_password() for _ in range(4)]
    answers = together(*(lambda b=b: text_of(b.post("/login/code/", {"code": NO_CODE})) for b in browsers))
    assert sorted("was not checked" in answer for answer in answers) == [False, True, True, True]


@pytest.mark.parametrize("wrong", [{"code": NO_CODE}, {"code": "\x00"}, {"password": "wrong"}])
def test_a_failed_set_up_changes_nothing(guarded, wrong):
    old_code = guarded.next_code()
    assert guarded.set_up(**wrong).context["form"].errors
    assert guarded.browser.get("/profile/two-factor/").context["offer"]["key"] == guarded.key
    assert guarded.can_log_in_with(old_code)


def test_setting_up_ends_other_logins(plain):
    elsewhere = plain.give_password()
    assert is_logged_in(elsewhere)
    plain.set_up()
    assert (is_logged_in(plain.browser), is_logged_in(elsewhere)) == (True, False)


def test_another_app_or_new_recovery_codes_replace_the_old(guarded, settings):
    settings.OTP_TOTP_THROTTLE_FACTOR = settings.OTP_STATIC_THROTTLE_FACTOR = 0
    first_app, first_code = guarded.next_code(), guarded.recovery_codes[0]
    guarded.set_up()
    assert not any(map(guarded.can_log_in_with, [first_app, first_code]))

    renewed = guarded.browser.post("/profile/two-factor/codes/", {"password": PASSWORD}).context["codes"]
    assert not guarded.can_log_in_with(guarded.recovery_codes[0])
    assert all(map(guarded.can_log_in_with, [guarded.next_code(), renewed[0]]))


def test_turning_it_off_takes_the_password(guarded):
    for password, is_off in [("wrong", False), (PASSWORD, True)]:
        guarded.browser.post("/profile/two-factor/off/", {"password": password})
        assert is_logged_in(guarded.give_password()) == is_off
    assert is_logged_in(guarded.browser)


def test_once_required_it_is_set_up_at_the_next_login_and_stays_on(guarded, plain):
    require(guarded)
    assert (is_logged_in(guarded.browser), is_logged_in(plain.browser)) == (True, False)

    browser, rival = plain.give_password(), plain.give_password()
    key, rivals_key = (b.get(b.last.url).context["offer"]["key"] for b in (browser, rival))
    assert len(set(browser.post("/login/set-up/", {"code": code_for(key)}).context["codes"])) == 10
    rival.post("/login/set-up/", {"code": code_for(rivals_key)})
    assert (is_logged_in(browser), is_logged_in(rival), key == rivals_key) == (True, False, False)
    assert "required of everyone" in text_of(browser.post("/profile/two-factor/off/", {"password": PASSWORD}))

    guarded.browser.post("/staff/login-policy/")
    browser.post("/profile/two-factor/off/", {"password": PASSWORD})
    assert is_logged_in(plain.give_password())


def test_an_admin_must_have_it_before_requiring_it(db):
    assert "your own account first" in text_of(require(Member("first", Role.ADMIN)))


def test_an_admin_resets_an_account_which_ends_its_logins(guarded, plain):
    from_before = plain.give_password()
    plain.set_up()
    guarded.browser.post(f"/staff/{plain.pk}/reset-two-factor/")
    assert not any(map(is_logged_in, [plain.browser, from_before]))
    assert is_logged_in(plain.give_password())


def test_a_command_lets_the_last_admin_set_it_up_again(guarded):
    require(guarded)
    command("reset_two_factor", "guarded")
    assert guarded.give_password().last.url == "/login/set-up/"
    for name, cause in [("guarded", "has no two-factor login"), ("nobody", "no account called 'nobody'")]:
        with pytest.raises(CommandError, match=cause):
            command("reset_two_factor", name)


def test_each_step_is_audited_and_a_password_alone_is_no_login(guarded):
    require(guarded)
    guarded.can_log_in_with(NO_CODE)
    guarded.can_log_in_with(guarded.recovery_codes[0])
    command("reset_two_factor", "guarded")
    assert logged()[2:] == [
        "Set up two-factor login",
        "Required two-factor login",
        "Refused a wrong code after the right password",
        "Used a recovery code",
        "Logged in",
        "Reset two-factor login",
    ]


def test_a_backup_carries_the_app_the_codes_and_the_policy(
    transactional_db, guarded, plain, settings, tmp_path
):
    settings.BACKUP_DIR = tmp_path
    require(guarded)
    command("backup", tmp_path / "saved")
    guarded.browser.post("/staff/login-policy/")
    command("reset_two_factor", "guarded")
    User.objects.update(date_joined=timezone.now())  # as on a new site, which knows no better than the backup
    command("restore", tmp_path / "saved")
    assert plain.give_password().last.url == "/login/set-up/"
    assert not is_logged_in(guarded.give_password())
    assert all(map(guarded.can_log_in_with, [guarded.next_code(), guarded.recovery_codes[0]]))
