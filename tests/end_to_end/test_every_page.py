"""Each kind of page passes axe in light and in dark, and fits a phone."""

from pathlib import Path
from pprint import pformat
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.base import AXE_SCRIPT
from django.urls import get_resolver, resolve
from playwright.sync_api import expect

from elefrac_admin.web.pages import FormPage, Page
from tests.support.pages import log_in

PHONE, DESKTOP = {"width": 375, "height": 700}, {"width": 1280, "height": 800}

# Each feature lists in its own folder an address on the demo for each of its pages.
LISTS = sorted(Path(__file__).parents[1].glob("*/pages.txt"))
ADDRESSES = [address for listed in LISTS for address in listed.read_text().split()]
# They come only in the middle of a two-factor login.
NOT_VISITED = {"staff/login_code.html", "staff/login_set_up.html"}
# It is a part of another page, which is scanned with it.
NOT_VISITED.add("play/found.html")

# A row that is marked up like an earlier one would only make the scan slower.
SCAN = """async ([part, rules]) => {
    const seen = new Set();
    for (const row of document.querySelectorAll("tbody tr")) {
        const kinds = new Set([...row.querySelectorAll("*")].map((tag) => tag.tagName + tag.className));
        const shape = [...kinds].join();
        if (seen.has(shape) && row.previousElementSibling) row.remove();
        seen.add(shape);
    }
    const options = { resultTypes: ["violations"], preload: false, runOnly: rules ?? undefined };
    const { violations } = await axe.run({ include: part, exclude: ".plot svg" }, options);
    return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}"""
UNFOLD = """() => {
    for (const folded of document.querySelectorAll("main details:not(.menu)")) folded.open = true;
    for (const panel of document.querySelectorAll(".panels > *")) panel.style.display = "block";
}"""
FIT_CHARTS = "Promise.all([...document.querySelectorAll('.plot')].map((plot) => Plotly.Plots.resize(plot)))"


def faults_of(page, part="html"):
    expect(page.locator(".plot:not(:has(svg))")).to_have_count(0)
    page.evaluate(AXE_SCRIPT)
    page.set_viewport_size(PHONE)
    page.evaluate(UNFOLD)
    page.evaluate(FIT_CHARTS)
    faults = ["scrolls sideways"] * (page.evaluate("document.documentElement.scrollWidth") > PHONE["width"])
    page.set_viewport_size(DESKTOP)
    faults += page.evaluate(SCAN, [part, None])
    page.evaluate("document.documentElement.dataset.theme = 'dark'")
    return faults + page.evaluate(SCAN, [part, ["color-contrast", "link-in-text-block"]])


def page_templates(patterns):
    for pattern in patterns:
        yield from page_templates(getattr(pattern, "url_patterns", []))
        view = getattr(pattern.callback, "view_class", object)
        if issubclass(view, (Page, FormPage)):
            yield view.template_name


@pytest.mark.longest
def test_every_page_is_accessible_and_fits_a_phone(page, demo):
    faults = {}

    def check(heading=""):
        expect(page.get_by_role("heading", name=heading).first).to_be_visible()
        # What surrounds `main` is the same on every page.
        faults[urlsplit(page.url).path] = faults_of(page, "main" if faults else "html")

    def visit(address, status=200):
        assert page.goto(demo.url + address).status == status, address
        check()

    page.goto(f"{demo.url}/corrections/match/1090/void/")
    page.get_by_label("Reason").fill("The server was lagging")
    page.get_by_role("button", name="Propose and preview").click()
    check("Applying it")
    page.goto(f"{demo.url}/lab/1/")
    page.get_by_role("button", name="Copy").click()
    check("Edit")
    page.goto(f"{demo.url}/inbox/")
    page.get_by_role("link", name="Mend").first.click()
    check("Mend")
    page.goto(f"{demo.url}/jobs/new/import_matches/")
    page.get_by_label("File").set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": b"Day,Home,Away,Won\n2026-03-01,a,b,Even\n"}
    )
    page.get_by_role("button", name="Check the file").click()
    check("What a.csv means")
    page.goto(f"{demo.url}/jobs/new/import_ratings/")
    page.get_by_label("File").set_input_files(
        {"name": "b.csv", "mimeType": "text/csv", "buffer": b"Who,Elo\na,1600\n"}
    )
    page.get_by_label("Centre").fill("1500")
    page.get_by_role("button", name="Check the file").click()
    check("What b.csv means")
    page.goto(f"{demo.url}/settings/modes/new/")
    page.get_by_label("Name").fill("Scrim")
    page.get_by_role("button", name="Add", exact=True).click()
    page.get_by_role("link", name="Scrim").click()
    check("Delete it")
    page.get_by_role("button", name="Delete the mode").click()
    page.goto(f"{demo.url}/play/")
    for box in page.get_by_role("checkbox").all()[:4]:
        box.check()
    page.get_by_role("button", name="Get teams").click()
    page.wait_for_load_state()
    # Whether any of them is in one of the demo's open games depends on the time of day.
    expect(
        page.get_by_role("heading", name="Someone drops out").or_(yes := page.locator("[name=answered]"))
    ).to_be_visible()
    if yes.count():
        yes.click()
    check("Someone drops out")
    for address in ADDRESSES:
        visit(address)
    visited = {resolve(path).func.view_class.template_name for path in faults}
    assert set(page_templates(get_resolver().url_patterns)) - visited == NOT_VISITED

    visit("/nowhere/", 404)
    page.get_by_role("button", name="Log out").click()
    check("Staff login")
    log_in(page, demo, demo.passwords["staff"], "staff")
    visit("/staff/1/", 403)

    found = {path: found for path, found in faults.items() if found}
    assert not found, pformat(found)


def test_the_scan_finds_what_it_is_for(page):
    page.set_content(
        """<style>[data-theme=dark] p { color: #111; background: #000 }</style>
        <p style="width: 400px">Text</p><input>"""
    )
    found = {fault.partition(":")[0] for fault in faults_of(page)}
    assert found >= {"scrolls sideways", "label", "color-contrast"}
