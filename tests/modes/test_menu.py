"""The other methods are in the menu once they are used, unless an admin says otherwise."""

from django.urls import reverse

from elefrac_admin.models import Site
from elefrac_admin.web import navigation
from elefrac_admin.web.navigation import Link, Section
from tests.support.events import CUP, import_events
from tests.support.game_server import result_body
from tests.support.history import T0
from tests.support.markup import elements_of, filled_in

METHODS = {"waves:list", "kills:leaderboard", "events:season-table"}


def in_menu(client, among=METHODS):
    return {link.route for link in client.get("/audit/").context["folded_menu"]()} & among


def choose(admin, choices):
    assert admin.post("/settings/", filled_in(admin.get("/settings/")) | choices).status_code == 302


def test_each_method_appears_with_its_first_data(staff, server):
    assert in_menu(staff) == set()
    import_events(CUP)
    assert in_menu(staff) == {"events:season-table"}
    kills = [{"killed_at": T0.isoformat(), "killer_id": "a", "victim_id": "b"}]
    server.call("results", result_body("m", "a", "b") | {"kills": kills})
    assert in_menu(staff) == METHODS - {"waves:list"}
    tickets = [{"party": [name]} for name in "ab"]
    server.call("waves", {"wave_id": "w", "mode": "dominion", "side_size": 1, "tickets": tickets})
    assert in_menu(staff) == METHODS


def test_an_admin_shows_an_unused_one_and_hides_a_used_one(admin):
    import_events(CUP)
    choose(admin, {"waves:list": "shown", "events:season-table": "hidden"})
    choose(admin, {"name": "Ours"})
    assert in_menu(admin) == {"waves:list"}
    choose(admin, {"waves:list": "usual", "events:season-table": "usual"})
    assert in_menu(admin) == {"events:season-table"}


def test_one_that_a_release_hid_stays_hidden(admin):
    Site.objects.create(hidden_methods=["events:season-table"])
    import_events(CUP)
    choose(admin, {"name": "Ours"})
    assert in_menu(admin) == set()


def test_settings_leads_to_the_hidden_pages_and_they_work(admin):
    links = {found.get("href") for _, found in elements_of(admin.get("/settings/"))}
    for address in map(reverse, METHODS):
        assert (address in links, admin.get(address).status_code) == (True, 200)


def test_a_link_that_says_nothing_about_use_is_shown_until_it_is_hidden(admin, monkeypatch):
    monkeypatch.setattr(navigation, "_all_links", lambda: [Link(Section.OTHER_METHODS, 1, "Plain", "search")])
    assert in_menu(admin, {"search"}) == {"search"}
    choose(admin, {"search": "hidden"})
    assert in_menu(admin, {"search"}) == set()
