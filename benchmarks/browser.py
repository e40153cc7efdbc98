"""Times a first visit to the overview in Chromium, slowed to a phone's pace, against `serve` with no proxy.

Each visit has a browser of its own, which is logged in and has nothing cached. With --release, visits to
the two versions take turns, so that a busy machine slows both alike.
"""

import argparse
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from playwright.sync_api import Playwright, sync_playwright
from sites import add_history, add_release_argument, installed, serving, versions

BROWSERS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
PHONE: dict[str, Any] = {"viewport": {"width": 375, "height": 700}, "is_mobile": True, "has_touch": True}
SLOWDOWN, BYTES_A_SECOND, LATENCY_MS = 4, 9_000_000 // 8, 60

# A chart counts once the frame that holds its bars or lines has been painted.
WATCH = """new MutationObserver((changes, observer) => {
    if (!document.querySelector(".plot .trace")) return;
    observer.disconnect();
    requestAnimationFrame(() => {
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = () => (window.firstChart = performance.now());
        port2.postMessage("painted");
    });
}).observe(document, { childList: true, subtree: true });"""
FIGURES = """() => {
    const files = performance.getEntriesByType("resource").filter(({ name }) => name.includes("/static/"));
    const [painted] = performance.getEntriesByName("first-contentful-paint");
    const [page] = performance.getEntriesByType("navigation");
    return {
        usable: Math.max(painted.startTime, page.domContentLoadedEventEnd) / 1000,
        first_chart: window.firstChart / 1000,
        megabytes: files.reduce((sum, file) => sum + file.transferSize, 0) / 1e6,
    };
}"""
ROWS = {
    "megabytes": ("Static files, on a first visit", "MB"),
    "usable": ("Text painted and buttons working", "s"),
    "first_chart": ("The first chart, on a first visit", "s"),
    "first_chart_again": ("The first chart, on the next visit", "s"),
}


class Served(NamedTuple):
    url: str
    cookies: Any


def launch(playwright: Playwright) -> Any:
    path = next(filter(None, map(shutil.which, BROWSERS)), None) or sys.exit("Install Chromium or Chrome.")
    return playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])


@contextmanager
def served(playwright: Playwright, history: int, checkout: Path) -> Iterator[Served]:
    with installed(checkout=checkout) as site:
        add_history(site, history)
        site.env["DJANGO_SUPERUSER_PASSWORD"] = password = secrets.token_hex()
        site.run("createsuperuser", "--noinput", "--username", "benchmark")
        with serving(site) as port:
            with launch(playwright) as browser:
                page = browser.new_page()
                page.goto(url := f"http://127.0.0.1:{port}/")
                page.get_by_label("Username").fill("benchmark")
                page.get_by_label("Password").fill(password)
                page.get_by_role("button", name="Log in").click()
                page.wait_for_selector(".plot .trace", state="attached")
                cookies = page.context.cookies()
            yield Served(url, cookies)


def visit(playwright: Playwright, site: Served) -> dict[str, float]:
    with launch(playwright) as browser:
        page = browser.new_page(**PHONE)
        page.context.add_cookies(site.cookies)
        page.add_init_script(WATCH)
        tools = page.context.new_cdp_session(page)
        tools.send("Network.enable")
        line = {"downloadThroughput": BYTES_A_SECOND, "uploadThroughput": BYTES_A_SECOND}
        tools.send("Network.emulateNetworkConditions", line | {"offline": False, "latency": LATENCY_MS})
        tools.send("Emulation.setCPUThrottlingRate", {"rate": SLOWDOWN})

        def load(url: str) -> dict[str, float]:
            page.goto(url, wait_until="commit")
            page.wait_for_function("() => window.firstChart", polling=250, timeout=120_000)
            return page.evaluate(FIGURES)

        return load(site.url) | {"first_chart_again": load(f"{site.url}?again")["first_chart"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_release_argument(parser)
    parser.add_argument("--history", type=int, default=2000)
    parser.add_argument("--visits", type=int, default=7)
    options = parser.parse_args()
    checkouts = versions(options)
    visits: dict[str, list[dict[str, float]]] = {version: [] for version in checkouts}
    with sync_playwright() as playwright, ExitStack() as stack:
        sites = {
            version: stack.enter_context(served(playwright, options.history, checkout))
            for version, checkout in checkouts.items()
        }
        for _ in range(options.visits):
            for version, site in sites.items():
                visits[version].append(visit(playwright, site))

    headings = ["Median, with the range", *checkouts, *(["Now ÷ release"] if options.release else [])]
    print(f"| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for figure, (label, unit) in ROWS.items():
        series = [[one[figure] for one in own] for own in visits.values()]
        cells = [f"{median(own):.2f} {unit} ({min(own):.2f} to {max(own):.2f})" for own in series]
        if options.release:
            cells.append(f"{median(series[0]) / median(series[1]):.2f}")
        print(f"| {label} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
