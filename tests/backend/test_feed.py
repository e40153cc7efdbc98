"""The example client's copy, kept through the real API, against `export_ratings`."""

import pytest

from elefrac_admin.audit.models import AuditEntry
from elefrac_admin.staff.roles import Role
from matchmaking.models import RatingsCursor
from ratings.models import MatchImport
from tests.support.backend import EXAMPLE
from tests.support.corrections import correct, undo
from tests.support.game_server import GameServer
from tests.support.history import (
    HEADER,
    MINUTE,
    command,
    exported,
    game,
    import_matches,
    ratings,
    work_off_jobs,
)
from tests.support.lab import switch_to
from tests.support.sources import withdraw
from tests.support.threads import together


class Backend(EXAMPLE["Client"]):
    """It is the example client, without the network."""

    def __init__(self, server, folder):
        super().__init__("", "", folder, ratings=folder / "ratings")
        self.server, self.pages, self.between_pages = server, [], lambda: None

    def call(self, path, tries):
        self.pages.append(self.server.get(path).json())
        self.between_pages()
        return self.pages[-1]

    def news(self):
        work_off_jobs()
        self.pages = []
        assert self.refresh_ratings()
        return sorted({entry["player_id"] for page in self.pages for entry in page["players"]})

    def copy(self, mode="dominion"):
        self.news()
        return self.ratings_in(mode)


@pytest.fixture
def backend(db, tmp_path, monkeypatch):
    monkeypatch.setattr("matchmaking.backend.feed.PLAYERS_PER_PAGE", 2)
    import_matches(
        HEADER + game("1", "a b", "c d") + game("2", "a", "c", MINUTE) + game("3", "e", "f", 2 * MINUTE)
    )
    key = command("create_api_key", "Ours", "--powers", "results,ratings")[0].strip()
    return Backend(GameServer(key), tmp_path / "client")


def test_only_what_has_changed_is_sent_again(backend, admin):
    assert (backend.news(), [page["more"] for page in backend.pages]) == (list("abcdef"), [True, True, False])
    sent, row = backend.pages[0]["players"][0], exported()["a"]
    assert sent == {"player_id": "a", "rating": float(row["rating"]), "rd": float(row["rd"]), "matches": 2}
    cursor = backend.pages[-1]["next"]
    assert (backend.news(), backend.pages) == ([], [{"players": [], "next": cursor, "more": False}])

    backend.server.result("4", "e", "new")
    assert backend.news() == ["e", "new"]
    correct(admin, "void", "3")
    assert (backend.news(), backend.copy()) == (["e", "f", "new"], ratings())
    correct(admin, "adjust", "b", points=25, at="2026-03-02T12:00")
    assert (backend.news(), backend.copy()) == (["b"], ratings())
    assert Backend(backend.server, backend._outbox).ratings_in("dominion") == ratings()


def test_a_merged_id_has_its_persons_rating_until_that_is_undone(backend, admin):
    backend.news()
    merge = correct(admin, "merge", "a", dropped="e")
    assert backend.copy() == ratings() | {"e": ratings()["a"]}
    backend.server.result("4", "b", "a")
    assert backend.copy() == ratings() | {"e": ratings()["a"]}
    undo(admin, merge)
    assert backend.copy() == ratings()


def test_an_erased_id_and_an_undone_imports_players_leave_the_copy(backend, admin):
    import_matches(HEADER + game("4", "x", "a", 9 * MINUTE))
    assert "x" in backend.copy()
    withdrawal = withdraw(MatchImport.objects.latest("pk").pk)
    assert ("x" in backend.copy(), backend.copy()) == (False, ratings())
    undo(admin, withdrawal)
    assert ("x" in backend.copy(), backend.copy()) == (True, ratings())
    correct(admin, "erase", "f")
    assert ("f" in backend.copy(), backend.copy()) == (False, ratings())


@pytest.mark.parametrize("rules", ["team_skill", "queue_skill"])
def test_it_follows_a_recalculation_and_other_rules(backend, admin, rules):
    backend.news()
    command("recalculate")
    assert backend.copy() == ratings()
    switch_to(rules)
    correct(admin, "adjust", "b", points=25, at="2026-03-02T12:00")
    backend.server.result("4", "b", "a", mode="team_deathmatch")
    for mode in ("dominion", "team_deathmatch"):
        assert backend.copy(mode) == ratings("--mode", mode)
    assert ("mode" in backend.server.get("ratings").json()["players"][0]) == (rules == "queue_skill")
    switch_to("published")
    assert backend.copy() == ratings()


@pytest.mark.django_db(transaction=True)
def test_it_follows_a_restore_even_once_the_site_has_moved_on(backend, back_up, client_for):
    backend.news()
    backup = back_up()
    backend.server.result("lost", "b", "gone")
    assert "gone" in backend.copy()
    command("restore", backup)
    for number in range(3):
        backend.server.result(f"since{number}", "e", "f", 30 + number)
    assert ("gone" in backend.copy(), backend.copy()) == (False, ratings())

    backup = back_up()
    correct(client_for(Role.ADMIN), "erase", "f")
    command("restore", backup)
    assert ("f" in backend.copy(), backend.copy()) == (False, ratings())


def test_nothing_is_missed_that_happens_between_pages(backend, admin):
    happenings = [
        lambda: backend.server.result("4", "a", "f"),
        lambda: correct(admin, "void", "1"),
        lambda: command("recalculate"),
        lambda: backend.server.result("5", "b", "new", 30),
    ]
    backend.between_pages = lambda: happenings and happenings.pop(0)()
    backend.news()
    assert (happenings, backend.ratings_in("dominion")) == ([], ratings())


@pytest.mark.django_db(transaction=True)
def test_nothing_is_missed_while_results_race_the_reader(backend):
    def play(first, second):
        for number in range(12):
            backend.server.result(f"{first}{number}", first, f"{second}{number}", 20 + number)

    together(
        lambda: play("a", "x"), lambda: play("b", "y"), lambda: [backend.refresh_ratings() for _ in range(12)]
    )
    assert backend.copy() == ratings()


def test_a_cursor_that_is_unknown_starts_afresh_and_a_malformed_one_is_refused(backend):
    backend.news()
    RatingsCursor.objects.all().delete()
    assert (backend.news(), backend.pages[0]["reset"]) == (list("abcdef"), True)
    for cursor in ("17", "%00", "f" * 33):
        assert backend.server.get(f"ratings?after={cursor}").status_code == 422


def test_reading_is_audited_once_a_day(backend, clock):
    audited = AuditEntry.objects.filter(action="Read the ratings")
    backend.news()
    assert audited.count() == 1
    clock.move(days=1)
    backend.news()
    backend.news()
    assert audited.count() == 2
