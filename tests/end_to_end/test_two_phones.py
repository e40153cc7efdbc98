"""Two moderators run one night at once, each from a phone."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.pages import log_in

PHONE = {"width": 375, "height": 700}


def sides_on(phone):
    expect(phone.get_by_role("region", name="Side 1")).to_be_visible()
    regions = (phone.get_by_role("region", name=f"Side {number}") for number in (1, 2))
    return [set(region.get_by_role("listitem").all_inner_texts()) for region in regions]


def ticked_on(phone):
    expect(phone.get_by_role("button", name="Get teams", exact=True)).to_be_visible()
    return {box.get_attribute("value") for box in phone.locator("#here input:checked").all()}


def press(phone, name):
    phone.get_by_role("button", name=name, exact=True).click()


@pytest.mark.longest
def test_a_night_from_two_phones(page, local_site):
    site, password = local_site, local_site.add_admin()
    site.run("add_queue", "evening", "--side-size", 2)
    site.serve()
    one, other = page, page.context.browser.new_page()
    for phone in (one, other):
        phone.set_viewport_size(PHONE)
        phone.on("dialog", lambda question: question.accept())
        log_in(phone, site, password)
        phone.goto(f"{site.url}/pickups/")
        phone.get_by_role("link", name="0 of 4").click()

    def sign_up(phone, names):
        phone.get_by_label("Players", exact=True).fill(names)
        phone.get_by_label("Add any unknown name").check()
        press(phone, "Sign them up")

    # Ash signed up long ago and has gone. The deadline is kept though nobody touches a phone.
    sign_up(one, "ash\nbirch")
    expect(other.get_by_role("heading", name="2 of 4 players")).to_be_visible()
    site.sql("UPDATE matchmaking_signup SET seen_at = datetime('now', '-20 minutes')")
    sign_up(other, "cedar\ndune\nelm")
    press(one, "birch is ready")
    expect(one.get_by_role("button", name="birch is ready")).to_have_count(0)
    site.sql("UPDATE matchmaking_pickup SET ready_by = datetime('now')")
    for phone in (one, other):
        phone.get_by_role("link", name="Go to the game.").click()
    assert set().union(*sides_on(one)) == {"birch", "cedar", "dune", "elm"}

    # One trades two players, so the other's tap is refused, and keeps its score.
    press(one, "Trade")
    expect(one.get_by_text("traded sides")).to_be_visible()
    other.get_by_text("Score, map or quitters").click()
    other.get_by_label("Side 1's score").fill("1")
    other.get_by_label("Side 2's score").fill("3")
    press(other, "Side 1 won")
    expect(other.get_by_text("The lobby has changed")).to_be_visible()
    assert sides_on(other) == sides_on(one)
    press(other, "Side 1 won")
    expect(other.get_by_text("but the score is 1 to 3")).to_be_visible()
    press(other, "Yes, go on")
    press(other, "Take back the result")
    press(other, "Side 2 won")
    expect(other.get_by_text("The result is saved")).to_be_visible()
    press(one, "Side 1 won")
    expect(one.get_by_text("This lobby is finished")).to_be_visible()

    # Both start the next game, in which Ash plays for Elm, and are led to the same one.
    for phone in (one, other):
        phone.get_by_role("link", name="Next game").click()
        phone.get_by_role("checkbox", name="elm").uncheck()
        phone.get_by_role("checkbox", name="ash").check()
    for phone in (one, other):
        press(phone, "Get teams")
        expect(phone).to_have_url(re.compile("/play/2/$"))
    one.go_back()
    assert ticked_on(one) == {"ash", "birch", "cedar", "dune"}
    one.reload()
    assert ticked_on(one) == {"ash", "birch", "cedar", "dune"}
    press(other, "It was a draw")
    expect(other.get_by_text("The result is saved")).to_be_visible()
    press(one, "Get teams")
    expect(one.get_by_text("Is this a rematch?")).to_be_visible()
    assert one.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    press(one, "Go on, and get teams")
    expect(one).to_have_url(re.compile("/play/3/$"))
    assert site.sql("SELECT winner FROM ratings_match ORDER BY id") == [(2,), (0,)]
