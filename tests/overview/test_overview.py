import html
import re

import pytest

from matchmaking.demo.community import ensure_community
from tests.support.history import HEADER, command, game, import_matches
from tests.support.pages import text_of


def test_each_count_on_the_overview_links_to_that_many_rows(staff):
    ensure_community(players=30, matches=80)
    markup = staff.get("/").content.decode()
    counts = re.findall(
        r'href="(/(?:players|matches|inbox/results|inbox/lobbies)/[^"]*)">\s*(?:<span>[^<]*</span>\s*<strong>)?(\d+)<',
        markup,
    )
    assert len(counts) >= 11
    for address, count in counts:
        assert staff.get(html.unescape(address)).context["table"].paginator.count == int(count), address


@pytest.mark.parametrize("address", ["/", "/players/", "/matches/", "/drift/"])
def test_an_empty_site_says_what_to_do_next(admin, staff, address):
    assert "Import matches" in text_of(admin.get(address))
    assert "Ask an admin" in text_of(staff.get(address))


def has_checklist(client):
    return "Four steps" in text_of(client.get("/"))


def test_the_checklist_stays_until_every_step_is_done(admin, staff):
    import_matches(HEADER + game("m", "a", "b"))
    admin.post("/settings/", {"name": "Friday Kick"})
    assert (has_checklist(admin), has_checklist(staff)) == (True, False)
    command("create_api_key", "EU 1")
    assert not has_checklist(admin)


def test_an_admin_can_dismiss_the_checklist(admin):
    assert has_checklist(admin)
    admin.post("/checklist/dismiss/")
    assert not has_checklist(admin)
    assert "Import matches" in text_of(admin.get("/"))
