import json
import re

from playwright.sync_api import expect

from tests.support.leagues import IN_HOUSE, league_file
from tests.support.pages import log_in
from tests.support.sites import wait_for


def go_from_health_to_live_credits(page, site, matches, players):
    """Returns the text of the page of a lobby of these players, who are odd in number."""
    password = site.add_admin()
    site.run("import_matches", matches)
    key = site.run("create_api_key", "EU 1").stdout.strip()
    before = site.run("export_ratings", "--as-of", "2030-01-01").stdout
    site.serve()
    log_in(page, site, password)
    wait_for(lambda: site.sql("SELECT id FROM matchmaking_analysis"))

    page.get_by_role("link", name="Health").click()
    expect(page.locator("#advantages")).to_contain_text(
        re.compile(r"A missing player costs about \d+ points")
    )
    expect(page.locator("#advantages .plot .point")).to_have_count(2)
    page.get_by_role("button", name="Preview these credits").click()
    expect(page.get_by_role("heading", name=re.compile(r"^0 of \d+ players would move"))).to_be_visible()
    credit = re.search(r"(\d+) points for each missing player", page.locator("#job").inner_text())[1]
    page.get_by_role("button", name="Apply").click()
    expect(page.get_by_role("heading", name=re.compile(r"^0 of \d+ players moved"))).to_be_visible()
    assert site.run("export_ratings", "--as-of", "2030-01-01").stdout == before

    lobby = {"match_id": "next", "mode": "team_deathmatch", "parties": [[player] for player in players]}
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
    sides = page.request.post(f"{site.url}/api/v1/lobbies", data=json.dumps(lobby), headers=headers).json()
    larger = 1 if len(sides["team_1"]) > len(sides["team_2"]) else 2
    page.goto(f"{site.url}/inbox/lobbies/1/")
    why = f"Side {larger} counts as {credit} points stronger, because the other side is 1 player short"
    expect(page.locator("#balancing")).to_contain_text(why)
    return page.locator("#balancing").inner_text()


def test_from_health_to_live_credits_in_three_clicks(page, local_site, tmp_path):
    (matches := tmp_path / "simulated.csv").write_text(league_file(IN_HOUSE.play(160, 1)))
    said = go_from_health_to_live_credits(page, local_site, matches, [f"sim-{n}" for n in range(1, 8)])
    assert re.search(r"Side 2 counts as \d+ points stronger, because it is the better side", said)
