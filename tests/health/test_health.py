import json
from datetime import timedelta
from math import log

import numpy as np
import pytest
from django.utils import timezone
from pytest import approx

from elefrac_admin.jobs.models import Job
from elefrac_admin.jobs.reporting import unobserved
from matchmaking.core.health.fairness import band_sums, records
from matchmaking.core.health.trials import trial_sums
from matchmaking.core.health.usual_range import unusual_drift, unusual_matches
from matchmaking.health.analysis import analyse, latest_analysis, request_analysis_if_due
from ratings.core.drift_sources import Source, match_sources
from ratings.core.records import Forecast
from ratings.core.rules import PUBLISHED
from ratings.core.scoring import Prediction
from ratings.models import DailySnapshot
from tests.support import example
from tests.support.corrections import correct
from tests.support.history import HEADER, T0, as_file, command, game, import_matches, simulated, work_off_jobs
from tests.support.pages import figures_of, text_of
from tests.support.records import as_if_rated, match, play, standing

DAY = timedelta(days=1)
PAGES = ["/health/", "/health/calibration/", "/health/favoured/", "/health/drift/"]


def backtest(*options):
    return json.loads(command("backtest", "--json", *options)[0])


def test_the_backtest_of_the_worked_example(example_history):
    # By hand, from the ratings before each match. Ash and Birch are a party in the first.
    played = [
        1037.5 - (1031.7241 + 1014.1954) / 2,
        (922.7195 + 1112.4142) / 2 - 987.5576,
        1081.53905 - 959.491,
    ]
    balanced = [*played[:2], (1027.4481 + 1065.0662) / 2 - (891.5339 + 1098.0119) / 2]
    figures = backtest()
    assert (figures["matches"], figures["decided"], figures["worse"], figures["accuracy"]) == (3, 2, 0, 0)
    assert figures["mean_gap_actual"] == approx(sum(played) / 3, abs=1e-3)
    assert figures["mean_gap_balanced"] == approx(sum(balanced) / 3, abs=1e-3)
    assert figures["players_4_or_more"]["mean_gap_balanced"] == approx(
        (balanced[0] + balanced[2]) / 2, abs=1e-3
    )
    assert figures["players_6_or_more"]["matches"] == 0


def test_equal_means_count_half_and_score_as_a_coin_flip(db):
    import_matches(HEADER + game("m", "a", "b"))
    assert [backtest()[key] for key in ("accuracy", "log_loss", "brier")] == approx([0.5, log(2), 0.25])


def test_the_last_30_days_stand_beside_the_time_before(staff):
    # A day apart, on either side of the line. Only newcomers play the first, so its gap is 0.
    import_matches(HEADER + game("m1", "a", "b") + game("m2", "a", "c", DAY) + game("m3", "d", "e", 30 * DAY))
    analyse(unobserved)
    page = staff.get("/health/")
    lately, before = page.context["trend"].values()
    assert (lately.matches, before.matches, before.played.value) == (2, 1, 0)

    month = staff.get(f"/health/?{page.context['presets'][0].query}").context
    assert [preset.label for preset in month["presets"] if preset.is_current] == ["30 days"]
    assert (month["sample"], month["trend"]) == (2, {})


def test_seeding_cannot_hide_the_evidence(example_history, staff):
    everything = backtest()
    command("seed_accounts", "--before", example.CUTOVER)
    assert (backtest()["matches"], backtest("--ignore-cutover")) == (1, everything)
    analyse(unobserved)
    assert [staff.get(f"/health/?{query}").context["sample"] for query in ("", "ignore_cutover=on")] == [1, 3]


def test_an_empty_history_has_nothing_to_test(staff):
    assert (backtest()["matches"], backtest()["log_loss"]) == (0, None)
    assert all("Nothing to show yet" in text_of(staff.get(page)) for page in PAGES)


@pytest.mark.parametrize("page", PAGES[:3])
def test_the_pages_filter_and_own_up_to_small_samples(example_history, staff, page):
    analyse(unobserved)
    assert "Only 3 rated matches: too few matches to tell" in text_of(staff.get(page))
    for query, sample in [
        ("mode=team_clash", 1),
        ("mode=team_deathmatch", 1),
        ("since=2026-03-02&until=2026-03-09", 2),
    ]:
        assert staff.get(f"{page}?{query}").context["sample"] == sample
    assert "No rated match fits" in text_of(staff.get(f"{page}?until=2020-01-01"))


def test_inflation_from_unequal_rds_is_traced():
    rated = play(match([1], [2], winner=2), {1: standing(rd=200), 2: standing(rd=85)}, PUBLISHED)
    made = {source: points for source, (points,) in match_sources(rated).items() if points}
    assert made == approx({Source.UNEQUAL_RDS: -67.54}, abs=0.005)


def test_a_larger_sides_extra_player_is_traced(staff):
    """Its 39.40 points are shared among five players, the day after two of them drew."""
    import_matches(HEADER + game("0", "x", "y", -DAY, results=("draw", "draw")) + game("m", "a b", "c"))
    analyse(unobserved)
    assert "Uneven matches +7.88 In all +7.88" in text_of(staff.get("/health/drift/?until=2026-03-01"))


def test_the_sources_of_drift_add_up_to_what_the_snapshots_show(admin):
    import_matches(as_file(match.report for match in simulated(players=40, matches=200, days=120)))
    command("seed_accounts", "--before", "2026-03-15")
    for player, at in [("sim-0001", "2026-03-10"), ("sim-0002", "2026-04-20"), ("sim-0003", "2026-07-05")]:
        correct(admin, "adjust", player, points=40, at=f"{at}T12:00")
    analyse(unobserved)

    means = dict(DailySnapshot.objects.order_by("day").values_list("day", "mean_rating"))
    days = list(means)
    for first, last in [(3, 60), (50, len(days) - 1), (20, 110)]:
        parts = admin.get(f"/health/drift/?since={days[first]}&until={days[last]}").context["parts"]
        assert sum(parts.values()) == approx(means[days[last]] - means[days[first]], abs=0.005)
        assert "Changes since these figures" not in parts
    assert set(admin.get("/health/drift/").context["parts"]) >= set(Source) - {Source.CATCH_UP}


def test_a_favoured_kind_of_side_is_found_and_its_name_stays_text(staff):
    games = (game(f"m{n}", f"a{n} b{n}", f"c{n} d{n}") for n in range(40))
    rows = "".join(games).replace("1,win", "1,win,p,<b>mage").replace("2,loss", "2,loss,,")
    import_matches(HEADER.replace("\n", ",party_id,class\n") + rows)
    analyse(unobserved)
    response = staff.get("/health/favoured/")
    # Wilson's interval for 40 of 40 starts at 40 / (40 + 1.96²).
    assert "Parties of 2 40 50% 100% (91% to 100%) wins more than expected" in text_of(response)
    assert "Newcomers" not in text_of(response)
    assert "Class: &lt;B&gt;Mage" in figures_of(response)[0]["data"][0]["x"]


def duels(predictions, gap=0):
    """Rated duels with these chances and winners, all in one cell."""
    games = [match([1], [2], winner=winner) for _, winner in predictions]
    forecasts = [Forecast(1000 + gap + n % 9, 1000, chance) for n, (chance, _) in enumerate(predictions)]
    rated = as_if_rated(games, forecasts, number=1, rating_before=1000, rd_before=200)
    return rated, np.zeros(len(games), int)


def test_calibration_bands_follow_the_favourite_on_either_side():
    predictions = (
        [Prediction(0.72, 1)] * 21 + [Prediction(0.28, 1)] * 9 + [Prediction(0.9, 0), Prediction(0.52, 2)]
    )
    close, clear = records(band_sums(*duels(predictions))[0])
    assert (clear.label, clear.expected, clear.actual.value, clear.verdict) == (
        "70% to 75%",
        approx(0.72),
        0.7,
        "as expected",
    )
    assert close.verdict == "too few matches to tell"


def day_of(count, days_ago, gap=20, favourites_win=0.7):
    calls = [Prediction(0.7, 1 if n < count * favourites_win else 2) for n in range(count)]
    return T0.date() - days_ago * DAY, trial_sums(*duels(calls, gap), {})[0].gaps, band_sums(*duels(calls))[0]


@pytest.mark.parametrize(
    ("recent", "pages"),
    [
        (day_of(100, 5), []),
        (day_of(100, 5, gap=40), ["backtest"]),
        (day_of(100, 5, favourites_win=0.4), ["calibration"]),
        (day_of(20, 5, gap=90, favourites_win=0), []),
    ],
    ids=["usual", "wider gaps", "favourites lose", "too few to tell"],
)
def test_a_month_unlike_the_others_is_warned_of(recent, pages):
    assert [page for page, _ in unusual_matches([day_of(300, 90), recent], T0.date())] == pages


@pytest.mark.parametrize(
    ("players", "rating", "warnings"), [(50, 1012, 0), (50, 1030, 1), (50, 980, 1), (10, 1200, 0)]
)
def test_a_mean_outside_its_usual_range_is_warned_of(players, rating, warnings):
    days = [(T0.date() - n * DAY, 50, 1000 + n % 5) for n in range(40, 120)]
    assert len(list(unusual_drift([*days, (T0.date(), players, rating)], T0.date()))) == warnings


def test_the_overview_shows_the_warning(staff):
    now = timezone.now()
    even = (game(f"old{n}", f"a{n}", f"b{n}", now - 60 * DAY) for n in range(40))
    rematches = (game(f"new{n}", f"a{n}", f"b{n}", now - DAY) for n in range(40))
    import_matches(HEADER + "".join([*even, *rematches]))
    analyse(unobserved)
    assert "The mean gap was 158 in the last 30 days, against a usual 0." in text_of(staff.get("/"))


def test_the_figures_follow_history_without_being_asked(example_history):
    for _ in range(2):
        request_analysis_if_due()
        work_off_jobs()
    assert (latest_analysis().matches, Job.objects.filter(kind="analyse").count()) == (3, 1)
    import_matches(HEADER + game("m", "a", "b"))
    request_analysis_if_due()
    work_off_jobs()
    assert latest_analysis().matches == 4


def test_patch_notes_wait_for_enough_matches(example_history):
    assert "Too few matches to tell: 3 so far" in command("backtest")[0]


def test_drift_shows_players_going_inactive_when_no_match_was_played(staff):
    """Three players take their 39.40 points with them, and two who drew later are left."""
    import_matches(HEADER + game("m", "a b", "c") + game("n", "x", "y", 15 * DAY, results=("draw", "draw")))
    analyse(unobserved)
    assert "Players going inactive −19.70" in text_of(
        staff.get("/health/drift/?since=2026-03-20&until=2026-04-10")
    )
