import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import URLResolver, get_resolver

from elefrac_admin.jobs.models import Job
from elefrac_admin.staff.models import User
from elefrac_admin.staff.roles import Role
from matchmaking.models import ApiKey, Ban, Case, Guild, Lead, Lobby, Pickup, Queue, ReceivedResult, Wave
from ratings.models import AddedMode, Correction, Event, Match, MatchImport, Player, RuleSet
from tests.support.history import HEADER, T0, command, import_matches, work_off_jobs
from tests.support.markup import assert_each_form_acts_once, assert_no_inline_script

PUBLIC = {"healthz", "login/", "login/code/", "login/set-up/", "logout/"}
KEYED = {f"api/v1/{call}" for call in ("players", "lobbies", "lobbies/<path:match_id>/join", "results")}
KEYED |= {
    f"api/v1/lobbies/<path:match_id>/{c}" for c in ("leave", "substitute", "reroll", "cancel", "result")
}
KEYED |= {"api/v1/waves", "api/v1/complaints"}
READ_WITH_A_KEY = {"api/v1/players", "api/v1/players/<path:player_id>", "api/v1/lobbies/<path:match_id>"}
READ_WITH_A_KEY |= {
    "api/v1/ratings",
    "api/v1/players/<path:player_id>/matches",
    "api/v1/complaints/<path:complaint_id>",
}
KEYED |= {
    f"api/v1/pickups/{call}" for call in ("add", "ready", "remove", "roll", "reroll", "clear", "status")
}
# Discord's signature guards this, and tests/discord tries that.
SIGNED = {"discord/interactions"}
NOT_FOUND = {"api/v1/", "api/v1/^.+$"}
STAFF, MODERATOR, ADMIN = Role.STAFF, Role.MODERATOR, Role.ADMIN

# Every other route, with the role it takes to look and to post, and whose key goes in its address.
ROUTES = {
    "": (STAFF, ADMIN, None),
    "search/": (STAFF, ADMIN, None),
    "players/": (STAFF, ADMIN, None),
    "players/<int:pk>/": (STAFF, ADMIN, Player),
    "players/<int:pk>/rename/": (MODERATOR, MODERATOR, Player),
    "matches/": (STAFF, ADMIN, None),
    "matches/<int:pk>/": (STAFF, ADMIN, Match),
    "drift/": (STAFF, ADMIN, None),
    "events/": (STAFF, ADMIN, None),
    "events/factions/": (STAFF, ADMIN, None),
    "events/all/": (STAFF, ADMIN, None),
    "events/new/": (ADMIN, ADMIN, None),
    "events/<int:pk>/": (STAFF, ADMIN, Event),
    "events/<int:pk>/edit/": (ADMIN, ADMIN, Event),
    "events/<int:pk>/delete/": (ADMIN, ADMIN, Event),
    "events/<int:pk>/restore/": (ADMIN, ADMIN, Event),
    "events/seasons/": (STAFF, ADMIN, None),
    "events/seasons/edit/": (ADMIN, ADMIN, None),
    "events/seasons/act/": (ADMIN, ADMIN, None),
    "audit/": (STAFF, ADMIN, None),
    "jobs/": (STAFF, ADMIN, None),
    "jobs/<int:pk>/": (STAFF, ADMIN, Job),
    "jobs/<int:pk>/apply/": (ADMIN, ADMIN, Job),
    "jobs/<int:pk>/encoding/": (ADMIN, ADMIN, Job),
    "jobs/new/<slug:kind>/": (ADMIN, ADMIN, None),
    "jobs/new/<slug:kind>/template.csv": (STAFF, ADMIN, None),
    "imports/": (STAFF, ADMIN, None),
    "imports/job/<int:pk>/mapping/": (ADMIN, ADMIN, "survey_file"),
    "imports/job/<int:pk>/again/": (ADMIN, ADMIN, "import_matches"),
    "imports/job/<int:pk>/left-out.csv": (ADMIN, ADMIN, "import_matches"),
    "corrections/import/<int:pk>/<slug:kind>/": (MODERATOR, MODERATOR, MatchImport),
    "settings/": (ADMIN, ADMIN, None),
    "settings/modes/new/": (ADMIN, ADMIN, None),
    "settings/modes/<int:pk>/": (ADMIN, ADMIN, AddedMode),
    "settings/modes/<int:pk>/edit/": (ADMIN, ADMIN, AddedMode),
    "checklist/dismiss/": (ADMIN, ADMIN, None),
    "corrections/ratings/<int:pk>/mapping/": (ADMIN, ADMIN, "survey_ratings"),
    "corrections/ratings/<int:pk>/meaning/": (ADMIN, ADMIN, "import_ratings"),
    "play/": (MODERATOR, MODERATOR, None),
    "play/found/": (MODERATOR, MODERATOR, None),
    "play/result/": (MODERATOR, MODERATOR, None),
    "play/apart/": (STAFF, MODERATOR, None),
    "play/apart/<int:pk>/remove/": (MODERATOR, MODERATOR, Player),
    "play/<int:pk>/": (MODERATOR, MODERATOR, Lobby),
    "play/<int:pk>/act/": (MODERATOR, MODERATOR, Lobby),
    "cases/": (STAFF, ADMIN, None),
    "cases/find/": (STAFF, ADMIN, None),
    "cases/new/<int:pk>/": (MODERATOR, MODERATOR, Match),
    "cases/staff-link/<int:pk>/": (ADMIN, ADMIN, Player),
    "cases/<int:pk>/": (STAFF, ADMIN, Case),
    "cases/<int:pk>/act/": (MODERATOR, MODERATOR, Case),
    "leads/": (STAFF, ADMIN, None),
    "leads/<int:pk>/act/": (MODERATOR, MODERATOR, Lead),
    "corrections/": (STAFF, ADMIN, None),
    "corrections/match/<int:pk>/<slug:kind>/": (MODERATOR, MODERATOR, Match),
    "corrections/player/<int:pk>/<slug:kind>/": (MODERATOR, MODERATOR, Player),
    "corrections/read-again/<int:pk>/": (ADMIN, ADMIN, "import_matches"),
    "corrections/rework/<int:pk>/": (MODERATOR, MODERATOR, Match),
    "corrections/<int:pk>/": (STAFF, ADMIN, Correction),
    "corrections/<int:pk>/decide/": (MODERATOR, MODERATOR, Correction),
    "health/": (STAFF, ADMIN, None),
    "health/calibration/": (STAFF, ADMIN, None),
    "health/favoured/": (STAFF, ADMIN, None),
    "health/backend/": (STAFF, ADMIN, None),
    "health/drift/": (STAFF, ADMIN, None),
    "health/advice/<int:pk>/dismiss/": (ADMIN, ADMIN, Player),
    "health/credits/": (ADMIN, ADMIN, None),
    "lab/": (STAFF, ADMIN, None),
    "lab/<int:pk>/": (STAFF, ADMIN, RuleSet),
    "lab/<int:pk>/edit/": (ADMIN, ADMIN, RuleSet),
    "lab/<int:pk>/act/": (ADMIN, ADMIN, RuleSet),
    "inbox/": (STAFF, ADMIN, None),
    "inbox/to-check/": (STAFF, ADMIN, None),
    "inbox/act/": (ADMIN, ADMIN, None),
    "inbox/results/": (STAFF, ADMIN, None),
    "inbox/results/<int:pk>/": (STAFF, ADMIN, ReceivedResult),
    "inbox/results/<int:pk>/mend/": (ADMIN, ADMIN, ReceivedResult),
    "inbox/lobbies/": (STAFF, ADMIN, None),
    "inbox/lobbies/<int:pk>/": (STAFF, ADMIN, Lobby),
    "servers/": (STAFF, ADMIN, None),
    "servers/new/": (ADMIN, ADMIN, None),
    "servers/<int:pk>/powers/": (ADMIN, ADMIN, ApiKey),
    "servers/<int:pk>/revoke/": (ADMIN, ADMIN, ApiKey),
    "servers/webhook/try-again/": (ADMIN, ADMIN, None),
    "kills/": (STAFF, ADMIN, None),
    "kills/settings/": (ADMIN, ADMIN, None),
    "pickups/": (STAFF, ADMIN, None),
    "pickups/queues/new/": (MODERATOR, MODERATOR, None),
    "pickups/queues/<int:pk>/": (STAFF, ADMIN, Queue),
    "pickups/queues/<int:pk>/settings/": (MODERATOR, MODERATOR, Queue),
    "pickups/bans/": (STAFF, MODERATOR, None),
    "pickups/bans/<int:pk>/lift/": (MODERATOR, MODERATOR, Ban),
    "corrections/take-back/<int:pk>/": (MODERATOR, MODERATOR, ReceivedResult),
    "cases/<int:pk>/reply/": (MODERATOR, MODERATOR, Case),
    "discord/": (ADMIN, ADMIN, None),
    "discord/check/": (ADMIN, ADMIN, None),
    "discord/servers/<int:pk>/": (ADMIN, ADMIN, Guild),
    "pickups/add/": (MODERATOR, MODERATOR, None),
    "pickups/<int:pk>/": (STAFF, ADMIN, Pickup),
    "pickups/<int:pk>/act/": (MODERATOR, MODERATOR, Pickup),
    "pickups/tiers/": (STAFF, ADMIN, None),
    "pickups/tiers/save/": (MODERATOR, MODERATOR, None),
    "pickups/tiers/history/": (STAFF, ADMIN, None),
    "pickups/tiers/<int:pk>/": (MODERATOR, MODERATOR, Player),
    "pickups/trustees/": (STAFF, MODERATOR, None),
    "pickups/trustees/<int:pk>/remove/": (MODERATOR, MODERATOR, Player),
    "waves/": (STAFF, ADMIN, None),
    "waves/comparison/": (STAFF, ADMIN, None),
    "waves/<int:pk>/": (STAFF, ADMIN, Wave),
    "api/v1/docs": (STAFF, ADMIN, None),
    "api/v1/openapi.json": (STAFF, ADMIN, None),
    "profile/": (STAFF, STAFF, None),
    "profile/password/": (STAFF, STAFF, None),
    "profile/two-factor/": (STAFF, STAFF, None),
    "profile/two-factor/codes/": (STAFF, STAFF, None),
    "profile/two-factor/off/": (STAFF, STAFF, None),
    "staff/": (ADMIN, ADMIN, None),
    "staff/new/": (ADMIN, ADMIN, None),
    "staff/<int:pk>/": (ADMIN, ADMIN, User),
    "staff/<int:pk>/password/": (ADMIN, ADMIN, User),
    "staff/<int:pk>/reset-two-factor/": (ADMIN, ADMIN, User),
    "staff/login-policy/": (ADMIN, ADMIN, None),
}


def all_routes(resolver=None, prefix=""):
    for entry in (resolver or get_resolver()).url_patterns:
        route = prefix + str(entry.pattern)
        yield from all_routes(entry, route) if isinstance(entry, URLResolver) else [route]


def address_of(route):
    model = ROUTES[route][2]
    if isinstance(model, str):
        key = str(Job.objects.filter(kind=model, status="succeeded").latest("pk").pk)
    else:
        key = str(model.objects.earliest("pk").pk) if model else ""
    kind = {Match: "edit", Player: "adjust", MatchImport: "withdraw"}.get(model, "import_matches")
    return "/" + route.replace("<int:pk>", key).replace("<slug:kind>", kind)


@pytest.mark.parametrize(
    "role",
    [  # an admin's pass runs every page's queries
        pytest.param(role, marks=() if role == ADMIN else pytest.mark.one_database) for role in (None, *Role)
    ],
    ids=lambda role: "stranger" if role is None else role.label,
)
def test_every_url_admits_exactly_the_roles_it_should(example_history, client_for, staff, server, role):
    client = Client() if role is None else client_for(role)
    server.lobby("m", "a", "b")
    server.result("m", "a", "b")
    command("void_match", "m", "--reason", "For its page")
    server.call("pickups/add", {"player_id": "a"})
    Guild.objects.create(guild_id="1")
    Ban.objects.create(player=Player.objects.get(external_id="a"), until=T0, reason="Long over")
    server.call("waves", {"wave_id": "w", "mode": "dominion", "tickets": [{"party": ["a"]}]})
    Case.objects.create(match_id="m2", category="other")
    Lead.objects.create(kind="smurf", player=Player.objects.first(), sample=1, strength=1)
    Event.objects.create(name="Cup", key="cup", date="2026-03-01")
    command("add_mode", "4v4")
    import_matches(HEADER + "bad,soon,dominion,a,1,win\n", "--skip-bad")
    client_for(ADMIN).post(
        "/jobs/new/import_matches/", {"file": SimpleUploadedFile("a.csv", b"When,Who\n1,2\n")}
    )
    for titles in (b"Who,Elo", b"player_id,rating"):
        file = SimpleUploadedFile("b.csv", titles + b"\nnew,1600\n")
        client_for(ADMIN).post("/jobs/new/import_ratings/", {"file": file, "centre": 1500})
    work_off_jobs()
    assert set(all_routes()) == PUBLIC | SIGNED | KEYED | READ_WITH_A_KEY | NOT_FOUND | ROUTES.keys()

    for route in KEYED:  # no login stands in for a key
        assert client.post("/" + route.replace("<path:match_id>", "m")).status_code == 401

    for route in READ_WITH_A_KEY:
        assert client.get("/" + re.sub("<.*>", "m", route)).status_code == 401

    for route, (to_view, to_change, _) in ROUTES.items():
        for send, needed in ((client.get, to_view), (client.post, to_change)):
            response = send(address_of(route))
            assert_no_inline_script(response)
            assert_each_form_acts_once(response)
            if role is None:
                assert (response.status_code, response.url[:7]) == (302, "/login/"), route
            elif role < needed:
                assert response.status_code == 403, route
            else:
                assert response.status_code in (200, 302, 405), route
                assert "/login/" not in response.get("Location", "")


def test_the_health_check_is_public_and_reveals_nothing(db, client):
    response = client.get("/healthz")
    assert (response.status_code, response.content) == (200, b"ok")


def test_pages_are_not_cached_and_may_load_only_from_the_site(example_history, staff):
    response = staff.get("/")
    assert "no-store" in response["Cache-Control"]
    assert "default-src 'self'" in response["Content-Security-Policy"]
    assert not re.search(r'(src|href)="(https?:)?//', response.content.decode())


@pytest.mark.parametrize(
    "address", ["/players/999999/", "/matches/99999999999999999999999/", "/jobs/new/replay/", "/nowhere"]
)
def test_what_does_not_exist_is_not_found(admin, address):
    assert admin.get(address).status_code == 404


@pytest.mark.parametrize("junk", ["\x00", "1e999", "nan", "9" * 40, "0000-00-00", "'%"])
def test_junk_in_any_filter_is_no_error(example_history, staff, junk):
    for address in [
        "/players/",
        "/matches/",
        "/jobs/",
        "/audit/",
        "/drift/",
        "/inbox/results/",
        "/inbox/lobbies/",
        "/cases/",
        "/leads/",
        "/health/",
        "/corrections/",
        "/kills/",
        "/waves/",
        "/pickups/",
        "/pickups/tiers/",
        "/pickups/tiers/history/",
        "/events/all/",
    ]:
        for name in [*staff.get(address).context["filter_form"].fields, "sort", "page"]:
            assert staff.get(address, {name: junk}).status_code == 200, (address, name)
    assert staff.get("/search/", {"q": junk}).status_code == 200
