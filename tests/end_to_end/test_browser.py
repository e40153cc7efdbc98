import csv
import re
from datetime import date

from playwright.sync_api import expect
from pytest import approx

from tests.support import example
from tests.support.history import HEADER, MINUTE, game
from tests.support.pages import log_in
from tests.support.sheets import workbook

# A chart answers only near a point, and a player may have been away in the middle of theirs.
PLACE_OF_A_POINT = """(area) => {
    const plot = area.closest(".plot");
    const { xaxis, yaxis } = plot._fullLayout;
    return { x: xaxis.d2p(plot.data.at(-1).x[5]), y: yaxis.d2p(plot.data.at(-1).y[5]) };
}"""


def test_a_newcomers_tour_of_the_demo(page, demo):
    expect(page.get_by_text("every player and match here is simulated")).to_be_visible()
    expect(page.locator(".plot .cartesianlayer")).to_have_count(3)
    assert not (demo.folder / "real.sqlite3").exists()

    page.keyboard.press("/")
    page.keyboard.type("ember\n")
    page.locator("tbody a").first.click()
    page.get_by_role("link", name="Teammates").click()
    page.reload()
    expect(page.locator("#teammates")).to_be_visible()
    expect(page.locator("#ledger")).to_be_hidden()
    chart = page.locator(".plot .nsewdrag").first
    point = chart.evaluate(PLACE_OF_A_POINT)
    chart.hover(position=point)
    expect(page.locator(".hoverlayer .legend")).to_be_visible()
    chart.click(position=point)
    expect(page.get_by_role("heading", name="Balancing")).to_be_visible()
    page.get_by_text("Other splits").click()
    expect(page.get_by_role("cell", name="Join order")).to_be_visible()

    page.get_by_role("link", name="Drift", exact=True).click()
    expect(page.locator(".plot .cartesianlayer")).to_have_count(4)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download data").first.click()
    assert '"Mean",' in download.value.path().read_text()
    page.get_by_role("button", name="Switch between light and dark").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 18, 25)")

    page.get_by_role("link", name="Health", exact=True).click()
    for tab, charts in {
        "How even games are": 3,
        "Do chances come true": 4,
        "Who is favoured": 1,
        "Where drift comes from": 1,
    }.items():
        page.get_by_role("link", name=tab).click()
        expect(page.locator(".plot .cartesianlayer")).to_have_count(charts)

    page.get_by_role("link", name="Jobs").click()
    page.get_by_role("link", name="Recalculate").click()
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("0 of 140 players would move.", exact=True)).to_be_visible()
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_text("0 of 140 players moved.", exact=True)).to_be_visible()

    # On a phone the menu folds away.
    page.set_viewport_size({"width": 375, "height": 700})
    expect(page.get_by_role("link", name="Players", exact=True)).to_be_hidden()
    page.get_by_role("button", name="Menu").click()
    page.get_by_role("link", name="Players", exact=True).click()

    # A term is explained without a mouse, and on the screen.
    page.get_by_role("button", name="About RD").press("Enter")
    expect(page.get_by_text("Rating deviation: how unsure")).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    expect(page.get_by_text("Rating deviation: how unsure")).to_be_hidden()

    page.locator("tbody a").first.press("Enter")
    page.get_by_text("Correct", exact=True).press("Enter")
    page.keyboard.press("Tab")
    expect(page.get_by_role("link", name="Rename")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.get_by_role("link", name="Adjust the rating")).to_be_hidden()
    expect(page.get_by_text("Correct", exact=True)).to_be_focused()


def test_an_admin_uploads_history_and_a_worker_rates_it(page, site):
    password = site.add_admin()
    site.serve()
    log_in(page, site, password)

    page.get_by_role("link", name="Import matches").click()
    file = {"name": "matches.csv", "mimeType": "text/csv", "buffer": example.MATCHES.encode()}
    page.get_by_label("File").set_input_files(file)
    page.get_by_role("button", name="Check the file").click()
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("heading", name="Import matches", exact=True)).to_be_visible()
    expect(page.get_by_text("Succeeded")).to_be_visible()

    page.get_by_role("link", name="See the players").click()
    expect(page.locator("tbody tr")).to_have_count(4)
    if site.distributed:
        assert "Task jobs.import_matches" in site.log("worker")


def test_a_sheet_with_foreign_titles_goes_from_an_empty_site_to_rated_players(page, local_site):
    password = local_site.add_admin()
    local_site.serve()
    log_in(page, local_site, password)
    sheet = "Datum;Blau;Rot;Sieger\n13.03.2026;Ash;Birch;Blau\n"
    sheet += "14.03.2026;Cedar;Dune;Knapp\n15.03.2026;Ash;ash;Rot\n"

    page.get_by_role("link", name="Import matches").click()
    page.get_by_label("File").set_input_files(
        {"name": "liga.csv", "mimeType": "text/csv", "buffer": sheet.encode()}
    )
    page.get_by_role("button", name="Check the file").click()
    page.get_by_label("Read Blau as").select_option("team_1")
    page.get_by_label("Read Rot as").select_option("team_2")
    page.get_by_label("Read Sieger as").select_option("winner")
    page.get_by_label("Or a new mode").fill("Kicker")
    page.get_by_label("“Knapp” in Sieger").select_option("draw")
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("this player is in the match twice")).to_be_visible()
    page.get_by_role("button", name="Apply without them").click()
    page.get_by_role("link", name="See the players").click()

    for name, rating in {"Ash": "1079", "Birch": "921", "Cedar": "1000", "Dune": "1000"}.items():
        expect(page.get_by_role("row", name=name)).to_contain_text(rating)


def test_a_workbook_of_winners_and_losers_is_rated_grows_and_is_undone(page, local_site):
    password = local_site.add_admin()
    local_site.serve()
    log_in(page, local_site, password)
    rows = [["Day", "Won", "Lost", "Score"], [date(2026, 1, 5), "Ada & Cy", "Bo & Di", "3-1"]]

    def upload():
        page.goto(f"{local_site.url}/jobs/new/import_matches/")
        file = {"name": "liga.xlsx", "mimeType": "application/octet-stream", "buffer": workbook(rows)}
        page.get_by_label("File").set_input_files(file)
        page.get_by_role("button", name="Check the file").click()

    def apply_and_see_the_players():
        page.get_by_role("button", name="Apply").click()
        page.get_by_role("link", name="See the players").click()

    upload()
    page.get_by_label("Or a new mode").fill("Kicker")
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("Ada and Cy beat Bo and Di, 3-1, on 5 January 2026")).to_be_visible()
    apply_and_see_the_players()
    expect(page.locator("tbody tr")).to_have_count(4)

    rows.append([date(2026, 1, 12), "Edwin", "Flo", "3-0"])
    upload()
    expect(page.get_by_text("1 new, 1 already stored")).to_be_visible()
    apply_and_see_the_players()
    for name, rating in {"Edwin": "1079", "Flo": "921"}.items():
        expect(page.get_by_role("row", name=name)).to_contain_text(rating)

    for players_left in (4, 0):
        page.get_by_role("link", name="Imports", exact=True).click()
        page.get_by_role("link", name="Undo", exact=True).first.click()
        page.get_by_label("Reason").fill("It was a trial")
        page.get_by_role("button", name="Propose and preview").click()
        page.locator("button[value=apply]").click()
        expect(page.get_by_role("button", name="Preview an undo")).to_be_visible()
        page.get_by_role("link", name="Players", exact=True).click()
        expect(page.locator("tbody tr:has(a)")).to_have_count(players_left)


def test_three_games_by_hand_on_a_phone_are_rated_like_an_import(page, local_site):
    password = local_site.add_admin()
    local_site.serve()
    page.set_viewport_size({"width": 375, "height": 700})
    log_in(page, local_site, password)
    page.get_by_role("link", name="run games by hand").click()
    for name in ("ash", "birch", "cedar", "dune", "elm", "fir"):
        page.get_by_label("Find or add a player").fill(name)
        page.get_by_role("checkbox", name=f"{name} (new)").click()
    for name in ("ash", "birch"):
        page.get_by_label(f"Party of {name}").select_option("A")

    def sides():
        expect(page.get_by_role("button", name="Side 1 won")).to_be_visible()
        return [
            page.get_by_role("region", name=f"Side {n}").get_by_role("listitem").all_inner_texts()
            for n in (1, 2)
        ]

    rows = HEADER
    for number, winner in enumerate((1, 2, 1)):
        page.get_by_role("button", name="Get teams").click()
        before = sides()
        if number == 1:
            page.get_by_label("Out", exact=True).select_option("fir")
            page.get_by_label("In", exact=True).fill("gale")
            page.get_by_label("They are a new player").check()
            page.get_by_role("button", name="Make the change").click()
            expect(page.get_by_text("gale came in for fir.")).to_be_visible()
        if number == 2:
            page.get_by_role("button", name="Reroll").click()
            expect(page.get_by_text("It was rerolled")).to_be_visible()
            assert sorted(sides()) != sorted(before)
        played = sides()
        assert any({"ash", "birch"} <= set(side) for side in played)
        assert not re.search(r"\d", page.get_by_label("The teams as text").input_value())
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        page.get_by_role("button", name=f"Side {winner} won").click()
        page.get_by_role("link", name="Next game").click()
        winners, losers = (" ".join(played[side]).upper() for side in (winner - 1, 2 - winner))
        rows += game(f"copy{number}", winners, losers, number * MINUTE)

    (local_site.folder / "copy.csv").write_text(rows)
    local_site.run("import_matches", local_site.folder / "copy.csv")
    found = {
        row["player_id"]: float(row["rating"])
        for row in csv.DictReader(local_site.run("export_ratings").stdout.splitlines())
    }
    by_hand = {who: rating for who, rating in found.items() if who.islower()}
    assert len(by_hand) == 7
    assert by_hand == approx({who: found[who.upper()] for who in by_hand}, abs=0.01)
