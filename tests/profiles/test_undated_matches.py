"""Matches with no date are stored a second apart in 1970, and no page may say so."""

from datetime import UTC, date, datetime, timedelta

import pytest
from pytest import approx

from elefrac_admin.jobs.reporting import unobserved
from matchmaking.health.analysis import analyse
from matchmaking.models import DriftCell
from ratings.core.days import is_undated
from ratings.core.records import Result
from ratings.core.reports import MatchReport, ScoreLine
from ratings.ledger.changes import Touched, mark_stale
from ratings.ledger.generations import ratings_lock
from ratings.ledger.updating import rate_waiting_changes
from ratings.matches.storing import put_matches
from ratings.models import DailySnapshot, Match
from tests.profiles.test_matches_without_a_time import exported_column, ids_in
from tests.support.history import HEADER, T0, command, derived_state, exported, game, import_matches, ledger
from tests.support.pages import figures_of, page_of, text_of

GAMES = [("ab", "cd"), ("ac", "bd"), ("ad", "bc"), ("bc", "ad")] * 3
HEALTH = ("/health/", "/health/calibration/", "/health/favoured/", "/health/drift/")


def store(start, prefix=""):
    reports = []
    for n, sides in enumerate(GAMES):
        seats = zip((1, 2), sides, (Result.WIN, Result.LOSS), strict=True)
        lines = tuple(
            ScoreLine(prefix + who, None, team, result) for team, side, result in seats for who in side
        )
        reports.append(MatchReport(f"{prefix}m{n}", start + timedelta(seconds=n), "dominion", lines))
    with ratings_lock():
        put_matches(reports, touched := Touched())
        mark_stale(touched)
    rate_waiting_changes()


@pytest.fixture
def undated(db):
    store(datetime(1970, 1, 2, tzinfo=UTC))


def pages_of(client):
    """Gives each page's text, having checked that neither it nor a chart goes back to 1970."""
    command("inflate_rd")
    analyse(unobserved)
    match = Match.objects.get(external_id="m0").pk
    addresses = (
        "/",
        "/players/",
        "/matches/",
        f"/matches/{match}/",
        "/drift/",
        "/cases/find/?name=a",
        *HEALTH,
    )
    pages = {address: client.get(address) for address in addresses} | {"player": page_of(client, "a")}
    pages["case"] = client.post(f"/cases/new/{match}/", {"category": "other", "text": "Odd"}, follow=True)
    for address, page in pages.items():
        shown = text_of(page) + str(figures_of(page))
        assert [old for old in (" 1969", " 1970", "1969-", "1970-", "1971-") if old in shown] == [], address
    return {address: text_of(page) for address, page in pages.items()}


def test_the_earliest_time_that_a_file_can_give_is_dated():
    assert is_undated(datetime(1970, 12, 30, 23, 59, 59, tzinfo=UTC))
    assert not is_undated(datetime.fromisoformat("1971-01-01T00:00+14:00"))


def test_a_site_with_only_undated_matches(undated, admin):
    pages = pages_of(admin)
    assert pages["/players/"].count("date unknown") == 4
    assert pages["/matches/"].count("date unknown") == 12
    assert "date unknown" in pages["case"]
    assert "last played on an unknown date" in pages["player"]
    assert "The date is unknown for 12 matches" in pages["/"]
    assert "All matches 12" in pages["/"]
    assert "From 12 rated matches" in pages["/health/"]
    assert all("dates of the rated matches are unknown" in pages[p] for p in ("/drift/", "/health/drift/"))
    assert figures_of(page_of(admin, "a"))[0]["data"][-1]["x"] == list(range(13))
    assert exported_column(admin, "/matches/", "played_at") == [""] * 12
    assert exported_column(admin, "/players/", "last_played") == [""] * 4
    assert not DailySnapshot.objects.exists()
    command("verify")


def test_dated_matches_after_them(undated, admin):
    import_matches(HEADER + game("dated", "a b", "c e"))
    pages = pages_of(admin)
    assert "without 12 matches whose date is unknown" in pages["/"]
    assert "The date is unknown for 12 of them" in pages["/health/"]
    assert ids_in(admin, "/matches/?until=2030-01-01") == ["dated"]
    assert admin.get("/health/?until=2030-01-01").context["sample"] == 1
    first = DailySnapshot.objects.earliest("day")
    assert (first.day, first.players) == (date(2026, 3, 1), 4)
    held = sum(float(row["rating"]) - 1000 for who, row in exported().items() if who != "d")
    assert sum(DriftCell.objects.get(mode="", day=first.day).points.values()) == approx(held, abs=1e-4)
    assert admin.get("/health/drift/").context["whole"] == 0  # They were held from the chart's first day.
    assert "Returning players" not in pages["/health/favoured/"]

    live = derived_state()
    command("recalculate")
    assert derived_state() == live
    command("verify")


def test_they_are_rated_as_the_same_games_a_second_apart(undated):
    store(T0, "dated-")
    lines = ledger()
    for n, sides in enumerate(GAMES):
        for who in "".join(sides):
            assert lines[f"m{n}", who] == lines[f"dated-m{n}", f"dated-{who}"]


def test_no_time_away_is_counted_from_an_undated_match(undated):
    left_with = ledger()["m11", "a"].rd_after
    assert left_with < 190
    assert float(exported()["a"]["rd"]) == approx(left_with)

    import_matches(HEADER + game("first", "a", "b") + game("second", "a", "b", timedelta(weeks=1)))
    first, second = ledger()["first", "a"], ledger()["second", "a"]
    assert first.rd_before == left_with
    assert second.rd_before == approx((first.rd_after**2 + 34**2) ** 0.5)
