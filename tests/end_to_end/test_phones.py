"""How pages load and fit, in a real browser."""

import re
import sqlite3
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

from playwright.sync_api import expect

LONG = "W" * 60
RIGHT_EDGES = (
    "(rows) => rows.map((row) => [...row.children].map((cell) => cell.getBoundingClientRect().right))"
)
OVERFLOW = "(box) => box.scrollWidth - box.clientWidth"


def overflow_of(page, selector):
    return page.locator(selector).first.evaluate(OVERFLOW)


def test_a_page_works_before_its_charts_and_they_mark_a_single_day(page, demo):
    expect(page.locator(".plot .cartesianlayer")).to_have_count(3)
    held = []
    page.route("**/plotly.*", lambda route: held.append(route))
    day = date.today() - timedelta(days=9)  # noqa: DTZ011
    with page.expect_request("**/plotly.*"):
        page.goto(f"{demo.url}/drift/?since={day}&until={day}", wait_until="domcontentloaded")

    page.get_by_role("button", name="Switch between light and dark").click()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download data").first.click()
    assert f'"Mean","{day}"' in download.value.path().read_text()
    assert page.locator(".plot svg").count() == 0

    (request,) = held
    request.continue_()
    expect(page.locator(".plot").first.locator(".xtick")).to_have_text([f"{day.day} {day:%b %Y}"])


def test_stats_ledgers_and_long_names_fit(page, demo):
    # These rules give a ledger the most columns.
    demo.run(
        "shell",
        "-c",
        "from tests.support.lab import switch_to; switch_to('team_skill_scores')",
        ELEFRAC_DEMO="1",
        DATABASE_URL="",
    )
    with closing(sqlite3.connect(Path(demo.env["ELEFRAC_DATA_DIR"], "demo/elefrac.sqlite3"), 60)) as db, db:
        db.execute("UPDATE ratings_player SET name = ? WHERE id % 2", [LONG])
        db.execute("UPDATE matchmaking_queue SET name = name || ?", [LONG])
    page.goto(f"{demo.url}/settings/")
    page.get_by_label(re.compile("name", re.IGNORECASE)).first.fill(LONG)
    page.get_by_role("button", name="Save").first.click()
    expect(page.locator(".brand")).to_contain_text(LONG)

    page.goto(f"{demo.url}/players/2/")
    for width in (360, 800, 1024, 1100, 1280, 1440):
        page.set_viewport_size({"width": width, "height": 800})
        assert (overflow_of(page, "#ledger .scroll"), overflow_of(page, ".sidebar")) == (0, 0), width

    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(f"{demo.url}/matches/1090/")
        for side in page.locator(".scoreboard").all():
            head, *seats = side.locator(".stats").evaluate_all(RIGHT_EDGES)
            assert len(set(head)) == 5
            assert seats == [head, head]
    expect(page.locator(".stats-head")).to_have_text(["ScoreExilesAssistsExiledDamage"] * 2)

    for address in ("/matches/1090/", "/players/1/", "/cases/1/", "/pickups/", "/pickups/1/", "/kills/"):
        page.goto(demo.url + address)
        expect(page.locator("main")).to_contain_text(LONG)
        assert overflow_of(page, "html") == 0, address
    assert overflow_of(page, ".scroll") == 0
