"""A date with no time is that day, on every page and in every zone."""

import csv
from datetime import UTC, date, datetime, timedelta

import pytest
from django.utils import timezone

from elefrac_admin.staff.models import User
from ratings.models import Correction, Match, MatchImport
from tests.support.corrections import correct, decide
from tests.support.history import HEADER, command, derived_state, game, import_matches
from tests.support.pages import figures_of, listed, page_of, text_of

# The second of these days is a Monday.
ROWS = HEADER + game("sun", "a b", "c d", "2019-01-06") + game("mon", "a b", "c e", "2019-01-07")
SHEET = (
    "match_id,played_at,team_1,team_2,winner\nsun,6 janvier 2019,a;b,c;d,1\nmon,7 janvier 2019,a;b,c;e,1\n"
)


@pytest.fixture
def viewer(admin):
    User.objects.update(time_zone="America/Los_Angeles")
    return admin


def exported_column(client, address, column):
    text = b"".join(client.get(f"{address}?export=csv").streaming_content).decode("utf-8-sig")
    return sorted(row[column] for row in csv.DictReader(text.splitlines()))


def ids_in(client, address):
    return listed(client.get(address), str)


@pytest.mark.parametrize(
    ("content", "file_zone", "viewers_zone"),
    [
        (ROWS, "UTC", "America/Los_Angeles"),
        (SHEET, "Pacific/Kiritimati", "Pacific/Pago_Pago"),
        (ROWS, "Pacific/Pago_Pago", "Pacific/Kiritimati"),
    ],
    ids=["west", "far west", "far east"],
)
def test_every_page_shows_the_day_and_no_time(admin, content, file_zone, viewers_zone):
    User.objects.update(time_zone=viewers_zone)
    import_matches(content, "--timezone", file_zone, "--mode", "dominion")
    sunday = Match.objects.get(external_id="sun")
    case = admin.post(f"/cases/new/{sunday.pk}/", {"category": "other", "text": "Odd"}, follow=True)
    addresses = (
        "/matches/",
        "/players/",
        "/search/?q=d",
        f"/matches/{sunday.pk}/",
        f"/cases/new/{sunday.pk}/",
    )
    for page in map(text_of, (case, page_of(admin, "d"), *map(admin.get, addresses))):
        assert "6 Jan 2019" in page
        assert [wrong for wrong in ("5 Jan 2019", "8 Jan 2019", "Jan 2019, ") if wrong in page] == []
    player = page_of(admin, "d")
    assert "last played 6 Jan 2019" in text_of(player)
    assert "7 Jan 2019" not in text_of(player)
    assert set(figures_of(player)[0]["data"][-1]["x"]) == {"2019-01-06"}

    assert ids_in(admin, "/matches/?since=2019-01-07") == ["mon"]
    assert ids_in(admin, "/matches/?since=2019-01-06&until=2019-01-06") == ["sun"]
    that_day = admin.get("/players/?played_since=2019-01-06&played_until=2019-01-06")
    assert listed(that_day, lambda row: row.player.name) == ["d"]
    assert ids_in(admin, "/cases/find/?name=a&day=2019-01-06&hour=23") == ["sun", "mon"]
    assert exported_column(admin, "/matches/", "played_at") == ["2019-01-06", "2019-01-07"]
    assert exported_column(admin, "/players/", "last_played") == ["2019-01-06", *["2019-01-07"] * 4]
    assert admin.get("/").context["activity"].weeks == [(date(2018, 12, 31), 1, 0), (date(2019, 1, 7), 1, 0)]


def test_a_game_at_midnight_keeps_its_time(viewer):
    import_matches(
        HEADER + game("day", "a b", "c d", "2019-01-06") + game("night", "e", "f", "2019-01-06 00:00")
    )
    assert "5 Jan 2019, 16:00" in text_of(page_of(viewer, "e"))
    assert "last played 5 Jan 2019" in text_of(page_of(viewer, "e"))
    assert ids_in(viewer, "/matches/?until=2019-01-05") == ["night"]


def test_the_overview_counts_a_recent_day_whole(viewer):
    with timezone.override("America/Los_Angeles"):
        first = timezone.localdate() - timedelta(days=30)
    import_matches(
        HEADER + game("in", "a", "b", str(first)) + game("out", "c", "d", str(first - timedelta(1)))
    )
    activity = viewer.get("/").context["activity"]
    assert (activity.recent_matches, activity.recent_players) == (1, 2)


def test_a_sheet_in_santiago_on_the_day_that_has_no_midnight(db):
    sheet = "played_at,team_1,team_2,winner\n2019-09-08,a,b,1\n2019-09-08,a,b,2\n"
    import_matches(sheet, "--timezone", "America/Santiago", "--mode", "dominion")
    assert [match.played for match in Match.objects.order_by("played_at")] == [
        (datetime(2019, 9, 8, 4, 0, second, tzinfo=UTC), date(2019, 9, 8)) for second in (0, 1)
    ]


@pytest.mark.parametrize("content", [ROWS, SHEET], ids=["rows", "sheet"])
def test_importing_again_gives_stored_matches_their_days_and_moves_nothing(admin, content):
    options = ("--timezone", "Europe/Berlin", "--mode", "dominion")
    # Releases read a date as midnight, and kept no day.
    import_matches(
        content.replace("2019-01-06", "2019-01-06 00:00")
        .replace("2019-01-07", "2019-01-07 00:00")
        .replace(" 2019,", " 2019 00:00,"),
        *options,
    )
    stored = Match.objects.order_by("played_at")
    days = stored.values_list("played_on", flat=True)
    before = derived_state(), list(stored.values_list("played_at", "fingerprint"))
    assert list(days.all()) == [None, None]

    assert "0 new, 2 already stored" in import_matches(content, *options)
    assert list(days.all()) == [date(2019, 1, 6), date(2019, 1, 7)]
    assert (derived_state(), list(stored.values_list("played_at", "fingerprint"))) == before
    command("verify")

    admin.post(f"/corrections/import/{MatchImport.objects.latest('pk').pk}/withdraw/", {"reason": "A test"})
    decide(admin, Correction.objects.get(), "apply")
    assert list(days.all()) == [None, None]
    command("verify")


def test_the_day_outlasts_an_edit(admin):
    import_matches(ROWS)
    correct(admin, "edit", "sun", winner=2)
    assert Match.objects.filter(winner=2).get().played_on == date(2019, 1, 6)
    command("verify")


def test_voiding_a_players_day_voids_the_matches_shown_on_it(viewer):
    import_matches(ROWS + game("late", "a", "c", "2019-01-06T23:00-08:00"))
    void = correct(viewer, "void_player", "a", since="2019-01-06", until="2019-01-06")
    assert sorted(map(str, Match.objects.filter(voided=True))) == ["late", "sun"]
    mentioning = [
        m for m in Match.objects.all() if void in viewer.get(m.get_absolute_url()).context["corrections"]
    ]
    assert sorted(map(str, mentioning)) == ["late", "sun"]
