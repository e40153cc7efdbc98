import pytest

from elefrac_admin.audit.models import AuditEntry
from ratings.models import Period, Season
from tests.support.events import CUP, CUP_POINTS, OPEN, act, exported, import_events, points, submit
from tests.support.pages import text_of

NEW, FIRST_HALF = "/events/seasons/edit/", "/events/seasons/edit/?on=2026-03-01"
AT_EVEN_RATES = {"a": 144, "b": 72, "c": 108, "d": 36, "e": 160, "f": 240}
AT_THE_CUPS_RATES = CUP_POINTS | {"e": 133.333333, "f": 300}


@pytest.fixture(autouse=True)
def cup(db):
    import_events(CUP)


def test_scores_are_provisional_until_a_lock_freezes_the_win_rates(admin):
    assert "2026 H1 provisional" in text_of(admin.get("/events/"))
    act(admin, "lock")
    import_events(OPEN)
    assert points() == AT_THE_CUPS_RATES
    assert "2026 H1 locked" in text_of(admin.get("/events/"))
    assert "Results have changed since" in text_of(admin.get("/events/factions/"))

    act(admin, "unlock")
    assert points() == AT_EVEN_RATES
    assert "Fire 6–0–4, Ice 4–0–6" in AuditEntry.objects.get(action="Unlocked a period").detail
    assert AuditEntry.objects.get(action="Locked a period").user.username == "admin"


def test_a_faction_that_is_new_since_the_lock_counts_as_winning_half(admin):
    act(admin, "lock")
    import_events("Open,2026-05-01,e,Stone,5,0,0,20\n")
    assert points()["e"] == 200
    assert "Stone rate assumed" in text_of(admin.get("/events/factions/"))


@pytest.mark.parametrize(
    ("patch", "expected"),
    [("2026-05-01", CUP_POINTS | {"e": 200, "f": 200}), ("2026-05-02", AT_EVEN_RATES)],
)
def test_a_balance_patch_starts_a_period_with_its_own_win_rates(admin, patch, expected):
    import_events(OPEN)
    submit(admin, FIRST_HALF, patches=patch)
    assert points("2026 H1") == expected


def test_a_season_can_have_other_days_and_be_removed(admin):
    import_events(OPEN + OPEN.replace("05-01", "09-01"))
    submit(admin, NEW, name="Summer", first_day="2026-04-01", last_day="2026-09-30")
    assert points("2026-01-01 to 2026-03-31") == CUP_POINTS
    assert points("Summer") == {"e": 400, "f": 400}

    act(admin, "remove", first_day="2026-04-01")
    assert {row["season"] for row in exported()} == {"2026 H1", "2026 H2"}
    assert AuditEntry.objects.filter(action__in=["Defined a season", "Removed a season"]).count() == 2


def test_a_season_can_leave_expected_wins_unrounded(admin):
    import_events("Open,2026-08-01,x,Fire,2,1,2,20\nOpen,2026-08-01,y,Fire,22,1,21,20\n")  # 25 of 49
    assert points()["x"] == 100
    submit(admin, f"{NEW}?on=2026-08-01", rounding_step=0)
    assert points()["x"] == 98


@pytest.mark.parametrize(
    ("address", "changes", "cause"),
    [
        (NEW, {"first_day": "2026-06-30"}, "overlap 2026 H1"),
        (NEW, {"last_day": "2026-06-01"}, "ends before it starts"),
        (NEW, {"patches": "2027-01-01"}, "outside the season"),
        (NEW, {"patches": "soon"}, "'soon' is not a date"),
        (NEW, {"name": "2026 H1"}, "Another season is called"),
        (NEW, {"name": "2025 H2"}, "Another season is called"),
        (FIRST_HALF, {"patches": "2026-02-01"}, "Unlock it first"),
        (FIRST_HALF, {"last_day": "2026-06-01"}, "Unlock it first"),
        (FIRST_HALF, {"rounding_step": 0}, "Unlock it first"),
    ],
)
def test_a_season_that_does_not_fit_is_refused(admin, address, changes, cause):
    act(admin, "lock")
    before = list(Season.objects.values()), list(Period.objects.values())
    usual = {"name": "Autumn", "first_day": "2026-07-01", "last_day": "2026-12-31"} if address == NEW else {}
    assert cause in text_of(submit(admin, address, **usual | changes))
    assert (list(Season.objects.values()), list(Period.objects.values())) == before


def test_a_locked_period_survives_changes_to_the_rest_of_its_season(admin):
    submit(admin, FIRST_HALF, patches="2026-06-01")
    act(admin, "lock", last_day="2026-05-31")
    import_events(OPEN)
    submit(admin, FIRST_HALF, name="Spring", patches="2026-06-01\n2026-06-15")
    assert "Unlock it first" in text_of(act(admin, "remove"))
    assert "locked already" in text_of(act(admin, "lock", last_day="2026-05-31"))
    assert points("Spring") == AT_THE_CUPS_RATES


def test_a_period_that_is_empty_or_was_divided_meanwhile_is_not_locked(admin):
    submit(admin, FIRST_HALF, patches="2026-06-01")
    assert "now runs from 2026-01-01 to 2026-05-31" in text_of(act(admin, "lock"))
    assert "has no games" in text_of(act(admin, "lock", first_day="2026-06-01"))
    assert not Period.objects.exclude(locked_at=None).exists()
