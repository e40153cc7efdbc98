"""Double clicks, reloads and lost connections, in a real browser."""

import re
from uuid import UUID

import pytest
from filelock import FileLock
from playwright.sync_api import expect

from tests.support import example
from tests.support.authenticator import code_for
from tests.support.pages import log_in
from tests.support.sites import Site

SEND_IN_THE_BACKGROUND = """(button) => {
    const request = { method: "POST", body: new FormData(button.form, button), redirect: "manual" };
    return fetch(button.form.getAttribute("action") ?? location.href, request).then(() => undefined);
}"""


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("clicks")) as site:
        (file := site.folder / "matches.csv").write_text(example.MATCHES)
        site.run("import_matches", file)
        site.password = site.add_admin()
        site.serve()
        yield site


def double_click(page, name):
    """The first click acts, and the second makes the browser drop that answer and its cookies."""
    button, cookies = page.get_by_role("button", name=name, exact=True), page.context.cookies()
    button.evaluate(SEND_IN_THE_BACKGROUND)
    page.context.clear_cookies()
    page.context.add_cookies(cookies)
    button.click()


def test_what_is_clicked_happens_once_and_what_is_typed_stays(page, served):
    log_in(page, served, served.password)

    page.goto(f"{served.url}/servers/new/")
    page.get_by_label("Server", exact=True).fill("EU 1")
    double_click(page, "Create its key")
    key = page.get_by_label("API key").input_value()
    page.reload()
    expect(page.get_by_label("API key")).to_have_value(key)
    assert served.sql("SELECT count(*) FROM matchmaking_apikey") == [(1,)]

    page.goto(f"{served.url}/cases/new/2/")
    page.get_by_label("What they said").fill("Stacked")
    double_click(page, "Open the case")
    expect(page.get_by_text("Stacked")).to_have_count(1)
    page.get_by_label("Note").fill("Half a thou")
    page.get_by_text("Other sides, rating changes").click()
    page.get_by_role("button", name="Try these sides").click()
    expect(page).to_have_url(re.compile("party-0"))
    expect(page.get_by_label("Note")).to_have_value("Half a thou")
    page.get_by_role("button", name="Add note").click()
    expect(page.get_by_text("Half a thou")).to_be_visible()
    expect(page.get_by_label("Note")).to_be_empty()

    page.goto(f"{served.url}/pickups/tiers/")
    page.get_by_label("Tier of Ash").select_option("S")
    page.get_by_label("Tier of Dune").select_option("B")
    page.get_by_role("button", name="Save the tiers").click()
    expect(page.get_by_text("Saved 2 tiers.")).to_be_visible()

    page.goto(f"{served.url}/pickups/add/")
    page.get_by_label("Name").fill("evening")
    page.get_by_label("Players a side").fill("2")
    page.get_by_role("button", name="Add", exact=True).click()
    page.get_by_label("Players", exact=True).fill("ash")
    page.get_by_role("button", name="Sign them up").click()
    page.once("dialog", lambda question: question.dismiss())
    page.get_by_role("button", name="Clear").click()
    page.reload()
    page.once("dialog", lambda question: question.accept())
    page.get_by_role("button", name="Clear").click()
    expect(page.get_by_role("heading", name="0 of 4 players")).to_be_visible()


def test_a_polling_page_says_when_it_has_lost_the_server_or_the_login(page, served):
    log_in(page, served, served.password)
    # A job is left alone for as long as its lock is held.
    ((token,),) = served.sql("SELECT token FROM jobs_job WHERE id = 1")
    served.enter_context(FileLock(served.folder / f"data/locks/job-{UUID(token)}.lock"))
    served.sql("UPDATE jobs_job SET status = 'running' WHERE id = 1")
    page.goto(f"{served.url}/jobs/1/")
    expect(page.get_by_text("Running")).to_be_visible()
    warning = page.get_by_text("The server does not answer.")
    expect(warning).to_be_hidden()

    page.expects_errors = True
    page.context.set_offline(True)
    expect(warning).to_be_visible()
    expect(page.get_by_text("Running")).to_be_hidden()
    page.context.set_offline(False)
    expect(warning).to_be_hidden()

    # A redirect is an answer, so the warning stays away while the next page loads.
    warning.evaluate(
        "text => addEventListener('pagehide', () => (sessionStorage.warned = !!text.offsetWidth))"
    )
    page.context.clear_cookies()
    expect(page.get_by_role("heading", name="Staff login")).to_be_visible()
    assert page.evaluate("sessionStorage.warned") == "false"


def test_setting_up_two_factor_login_shows_the_same_codes_however_often_it_is_sent(page, served):
    password = served.add_admin("second")
    log_in(page, served, password, "second")
    page.goto(f"{served.url}/profile/two-factor/")
    page.get_by_label("Code", exact=True).fill(code_for(page.locator("#key").inner_text()))
    page.get_by_label("Your password").fill(password)
    double_click(page, "Turn it on")
    codes = page.get_by_label("Recovery codes").input_value()
    page.reload()
    expect(page.get_by_label("Recovery codes")).to_have_value(codes)

    page.get_by_role("link", name="Done").click()
    page.get_by_role("link", name="New recovery codes").click()
    page.get_by_label("Your password").fill(password)
    page.get_by_role("button", name="Replace the old ones").click()
    codes = page.get_by_label("Recovery codes").input_value()
    page.reload()
    expect(page.get_by_label("Recovery codes")).to_have_value(codes)

    page.context.clear_cookies()
    log_in(page, served, password, "second")
    page.get_by_label("Code").fill(codes.split()[0])
    page.get_by_label("Code").press("Enter")
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()


def test_only_its_own_button_answers_a_question(page, served):
    log_in(page, served, served.password)
    page.goto(f"{served.url}/events/new/")
    page.get_by_label("Name").fill("Cup")
    page.get_by_label("Date").fill("2062-03-01")
    page.get_by_label("Results").fill("player_id,faction,wins,losses\nash,Fire,1,1")
    for _ in range(2):
        with page.expect_navigation():
            page.get_by_label("Name").press("Enter")
        expect(page.get_by_text("1 Mar 2062 is in the future")).to_be_visible()
    assert served.sql("SELECT count(*) FROM ratings_event") == [(0,)]

    double_click(page, "Yes, save it")
    expect(page.get_by_role("heading", name="Cup")).to_be_visible()
    assert served.sql("SELECT count(*) FROM ratings_event") == [(1,)]
